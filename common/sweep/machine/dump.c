/* NCCL's topology files, as NCCL_TOPO_DUMP_FILE writes them. */
#include "sweep/machine/parts.h"

#include <string.h>

/* Far more than any node has. */
#define MAX_ELEMENTS 4096
#define MAX_DEPTH 16

#define NUMBER "-?[0-9]{1,9}", "a number"
#define HEX "0x[0-9a-fA-F]{1,16}", "a number such as 0x10de"
#define BUS_ID "[0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}\\.[0-9a-fA-F]", "a PCI bus id"
/* NCCL's parser knows no escapes. */
#define PLAIN "[A-Za-z0-9 _.:/-]{0,64}", "plain text"

static const struct {
    const char *tag, *parents;
} tags[] = {
    {"system", ""},    {"cpu", "system"}, {"pci", "cpu pci"}, {"pcilink", "pci"}, {"gpu", "pci"},
    {"nvlink", "gpu"}, {"c2c", "gpu"},    {"nic", "cpu pci"}, {"net", "nic"},
};

/* What has no fallback is required. NCCL would fill a gap from the machine that it really is on. */
typedef struct {
    const char *tag, *name, *fallback, *pattern, *kind;
} Attribute;

static const Attribute attributes[] = {
    {"system", "version", "1", NUMBER},
    {"cpu", "host_hash", "0x0", HEX},
    {"cpu", "numaid", NULL, NUMBER},
    {"cpu", "arch", "x86_64", PLAIN},
    {"cpu", "vendor", "GenuineIntel", PLAIN},
    {"cpu", "familyid", "6", NUMBER},
    {"cpu", "modelid", "143", NUMBER},
    {"pci", "busid", NULL, BUS_ID},
    {"pci", "class", PCI_CLASS_BRIDGE, HEX},
    {"pci", "vendor", "0x0", HEX},
    {"pci", "device", "0x0", HEX},
    {"pci", "subsystem_vendor", "0x0", HEX},
    {"pci", "subsystem_device", "0x0", HEX},
    {"pci", "link_speed", "", PLAIN},
    {"pci", "link_width", "0", NUMBER},
    {"pcilink", "target", NULL, BUS_ID},
    {"gpu", "dev", "0", NUMBER},
    {"gpu", "sm", NULL, "[1-9][0-9]{1,2}", "a compute capability such as 90"},
    {"gpu", "gdr", "1", NUMBER},
    {"nvlink", "target", NULL, PLAIN},
    {"nvlink", "count", NULL, "[1-9][0-9]?", "a number from 1 to 99"},
    {"nvlink", "tclass", PCI_CLASS_NVSWITCH, HEX},
    {"c2c", "bw", NULL, NUMBER},
    {"c2c", "count", NULL, NUMBER},
    {"net", "name", NULL, ".+", "a name"},
    {"net", "dev", "0", NUMBER},
    {"net", "net", "1", NUMBER},
    {"net", "speed", "10000", NUMBER},
    {"net", "port", "0", NUMBER},
    {"net", "guid", "0x0", HEX},
    {"net", "latency", "0", "[0-9]{1,9}(\\.[0-9]{1,9})?", "a number"},
    {"net", "maxconn", "131072", NUMBER},
    {"net", "gdr", "0", NUMBER},
};

typedef struct {
    GPtrArray *all;
    Element *open;
    int line, elements, depth;
    int ignored; /* how deep we are in an element that NCCL does not know either */
} Reader;

static void element_free(gpointer data)
{
    Element *element = data;
    g_tree_unref(element->attributes);
    g_ptr_array_unref(element->children);
    g_free(element);
}

static bool read_attribute(const Attribute *known, const char **names, const char **values,
                           Element *element, GError **error)
{
    const char *value = known->fallback;
    for (int i = 0; names[i]; i++)
        value = g_str_equal(names[i], known->name) && *values[i] ? values[i] : value;
    if (!value)
        return fail(error, EXIT_BAD_INPUT,
                    "<%s> needs `%s`, so this is at most a hint to NCCL; " ADVICE_TO_DUMP,
                    known->tag, known->name);
    if (!text_has(value, text_format("^(?:%s)$", known->pattern)))
        return fail(error, EXIT_BAD_INPUT, "the `%s` of <%s> is not %s", known->name, known->tag,
                    known->kind);
    words_set(element->attributes, known->name, value);
    return true;
}

static void start_element(GMarkupParseContext *context G_GNUC_UNUSED, const char *tag,
                          const char **names, const char **values, gpointer data, GError **error)
{
    Reader *reader = data;
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(tags) && !g_str_equal(tags[kind].tag, tag))
        kind++;
    if (++reader->elements > MAX_ELEMENTS || ++reader->depth > MAX_DEPTH) {
        error_set(error, EXIT_BAD_INPUT, "it has over %d elements, or is over %d deep",
                  MAX_ELEMENTS, MAX_DEPTH);
    } else if (!reader->open && (reader->all->len || kind != 0)) {
        error_set(error, EXIT_BAD_INPUT,
                  "a topology is one <system>, as NCCL_TOPO_DUMP_FILE writes it");
    } else if (reader->ignored || kind == G_N_ELEMENTS(tags)) {
        reader->ignored++;
    } else if (reader->open && !strstr(tags[kind].parents, reader->open->tag)) {
        error_set(error, EXIT_BAD_INPUT, "<%s> cannot be in <%s>", tag, reader->open->tag);
    } else {
        Element *element = NEW(Element, tags[kind].tag, reader->line, words_new(), reader->open,
                               g_ptr_array_new());
        if (reader->open)
            g_ptr_array_add(reader->open->children, element);
        g_ptr_array_add(reader->all, element);
        reader->open = element;
        bool valid = true;
        for (size_t i = 0; valid && i < G_N_ELEMENTS(attributes); i++)
            valid = !g_str_equal(attributes[i].tag, tag) ||
                    read_attribute(&attributes[i], names, values, element, error);
    }
}

static void end_element(GMarkupParseContext *context G_GNUC_UNUSED, const char *tag G_GNUC_UNUSED,
                        gpointer data, GError **error G_GNUC_UNUSED)
{
    Reader *reader = data;
    reader->depth--;
    if (reader->ignored)
        reader->ignored--;
    else
        reader->open = reader->open->parent;
}

/* Gives the text a line at a time: GLib's own count is one ahead at the end of a line. */
GPtrArray *dump_parse(const char *text, size_t length, const char *path, GError **error)
{
    static const GMarkupParser parser = {.start_element = start_element,
                                         .end_element = end_element};
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(element_free);
    Reader reader = {.all = all};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);
    g_autoptr(GError) cause = NULL;
    for (const char *start = text; !cause && start < text + length;) {
        const char *end = memchr(start, '\n', text + length - start);
        end = end ? end + 1 : text + length;
        reader.line++;
        g_markup_parse_context_parse(context, start, end - start, &cause);
        start = end;
    }
    if (!cause && g_markup_parse_context_end_parse(context, &cause) && all->len)
        return g_steal_pointer(&all);
    const char *said = cause ? cause->message : "it has no <system>";
    const char *after_place = cause && cause->domain == G_MARKUP_ERROR ? strstr(said, ": ") : NULL;
    return fail_null(error, EXIT_BAD_INPUT, "%s:%d: %s", path, MAX(reader.line, 1),
                     after_place ? after_place + 2 : said);
}

/* NOLINTNEXTLINE(misc-no-recursion): a dump is at most MAX_DEPTH deep. */
void dump_write(const Element *element, GString *out)
{
    g_string_append_printf(out, "<%s", element->tag);
    for (WordsIter word = {0}; words_next(element->attributes, &word);)
        g_string_append_printf(out, " %s=\"%s\"", word.name, word.value);
    g_string_append(out, ">\n");
    for (guint i = 0; i < element->children->len; i++)
        dump_write(element->children->pdata[i], out);
    g_string_append_printf(out, "</%s>\n", element->tag);
}
