/* Explanations as a JSON file. */
#include "profile/explain/explanation.h"

#include "base/charset.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#include <string.h>

#define FORMAT_VERSION 1

/* Far above any real figure, and low enough that the sums over a file cannot wrap. */
#define MAX_FIGURE (4096 * GIB)
#define MAX_ITEMS 1000000

static const struct {
    const char *key;
    size_t offset;
} texts[] = {
    {"bench", offsetof(Explanation, key.bench)},
    {"params", offsetof(Explanation, key.params)},
    {"env", offsetof(Explanation, key.env)},
    {"label", offsetof(Explanation, label)},
    {"fabric", offsetof(Explanation, key.fabric)},
    {"gpu", offsetof(Explanation, facts.gpu)},
    {"driver", offsetof(Explanation, facts.driver)},
    {"build", offsetof(Explanation, facts.build)},
    {"transport", offsetof(Explanation, facts.transport)},
};

static json_t *step_to_json(const Branch *step)
{
    json_t *sources = json_array();
    FOR_EACH_IN (const Source, source, step->sources)
        json_array_append_new(
            sources,
            json_pack("{ss so so sI sI sb sI sI}", "cause", cause_names[source->cause], "function",
                      json_text(source->function), "call", json_text(source->call), "count",
                      (json_int_t)source->count, "each_bytes", (json_int_t)source->each_bytes,
                      "frees", source->frees, "gpu_bytes", (json_int_t)source->amount.gpu_bytes,
                      "pinned_bytes", (json_int_t)source->amount.pinned_bytes));
    return json_pack("{ss si sI sI sI sI so}", "step", step->name, "index", step->first_index,
                     "gpu_bytes", (json_int_t)step->total.gpu_bytes, "pinned_bytes",
                     (json_int_t)step->total.pinned_bytes, "stack_before_bytes",
                     (json_int_t)step->stack_before_bytes, "stack_after_bytes",
                     (json_int_t)step->stack_after_bytes, "sources", sources);
}

static json_t *case_to_json(const Explanation *item)
{
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        json_object_set_new(object, texts[i].key,
                            json_text(G_STRUCT_MEMBER(char *, item, texts[i].offset)));
    if (item->facts.modelled && *item->facts.modelled)
        json_object_set_new(object, "modelled", json_text(item->facts.modelled));
    json_t *notes = json_texts(item->notes);
    json_t *steps = json_array();
    for (guint i = 0; i < item->steps->len; i++)
        json_array_append_new(steps, step_to_json(item->steps->pdata[i]));
    json_object_update_new(object,
                           json_pack("{si si si sb so so}", "ranks", item->key.ranks, "nodes",
                                     item->key.nodes, "rank", item->rank, "stopped", item->stopped,
                                     "notes", notes, "steps", steps));
    return object;
}

bool explanations_write(const Explanations *all, const char *path, GError **error)
{
    json_t *cases = json_array();
    for (guint i = 0; i < all->len; i++)
        json_array_append_new(cases, case_to_json(all->pdata[i]));
    json_t *root = json_pack("{si so}", "ncclmem_explanation", FORMAT_VERSION, "cases", cases);
    g_autofree char *dumped = json_dumps(root, JSON_INDENT(1));
    g_autofree char *text = g_strconcat(dumped, "\n", NULL);
    json_decref(root);
    return file_write(path, text, strlen(text), error);
}

static bool unpack(json_t *object, GError **error, const char *format, ...)
{
    json_error_t cause;
    va_list args;
    va_start(args, format);
    int failed = json_vunpack_ex(object, &cause, 0, format, args);
    va_end(args);
    return !failed || fail(error, EXIT_BAD_INPUT, "%s", cause.text);
}

static bool read_figure(json_t *object, const char *key, int64_t *figure, GError **error)
{
    json_t *value = json_object_get(object, key);
    *figure = json_integer_value(value);
    return (json_is_integer(value) && *figure >= -MAX_FIGURE && *figure <= MAX_FIGURE) ||
           fail(error, EXIT_BAD_INPUT, "%s is missing, or is not a whole number within 2^42", key);
}

static bool read_amount(json_t *object, Amount *amount, GError **error)
{
    return read_figure(object, "gpu_bytes", &amount->gpu_bytes, error) &&
           read_figure(object, "pinned_bytes", &amount->pinned_bytes, error);
}

/* Where the items of a list go, and how many more the file may have. */
typedef struct {
    void *owner;
    int *room;
} Target;

typedef bool ItemReader(json_t *item, Target target, GError **error);

static bool read_list(json_t *object, const char *key, ItemReader *read, Target target,
                      GError **error)
{
    json_t *list = json_object_get(object, key);
    if (!json_is_array(list))
        return fail(error, EXIT_BAD_INPUT, "%s is missing, or is not a list", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (--*target.room < 0)
            return fail(error, EXIT_BAD_INPUT, "the file has over %d items", MAX_ITEMS);
        if (!read(json_array_get(list, i), target, error))
            return fail_in(error, "%s[%zu]: ", key, i);
    }
    return true;
}

static bool read_source(json_t *item, Target step, GError **error)
{
    Source source = {0};
    const char *name = NULL;
    int cause = 0;
    int frees = 0;
    if (!unpack(item, error, "{ss ss ss sb}", "cause", &name, "function", &source.function, "call",
                &source.call, "frees", &frees) ||
        !parse_choice(name, cause_names, &cause, error) ||
        !read_figure(item, "count", &source.count, error) ||
        !read_figure(item, "each_bytes", &source.each_bytes, error) ||
        !read_amount(item, &source.amount, error))
        return false;
    source.cause = cause;
    source.frees = frees;
    branch_add(step.owner, source);
    return true;
}

static bool read_step(json_t *item, Target steps, GError **error)
{
    const char *name = NULL;
    int index = 0;
    if (!unpack(item, error, "{ss si}", "step", &name, "index", &index))
        return false;
    Branch *step = profile_add(steps.owner, name, index);
    return read_amount(item, &step->total, error) &&
           read_figure(item, "stack_before_bytes", &step->stack_before_bytes, error) &&
           read_figure(item, "stack_after_bytes", &step->stack_after_bytes, error) &&
           read_list(item, "sources", read_source, (Target){step, steps.room}, error);
}

static bool read_note(json_t *item, Target notes, GError **error)
{
    const char *note = NULL;
    if (!unpack(item, error, "s", &note))
        return false;
    g_ptr_array_add(notes.owner, g_strdup(note));
    return true;
}

static bool read_case(json_t *item, Target all, GError **error)
{
    Explanation *made = explanations_add(all.owner);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *text = NULL;
        if (!unpack(item, error, "{ss}", texts[i].key, &text))
            return false;
        G_STRUCT_MEMBER(const char *, made, texts[i].offset) = g_intern_string(text);
    }
    made->facts.modelled = g_intern_string(json_string_value(json_object_get(item, "modelled")));
    made->stopped = json_is_true(json_object_get(item, "stopped"));
    made->key.nodes = 1;
    return unpack(item, error, "{si s?i si}", "ranks", &made->key.ranks, "nodes", &made->key.nodes,
                  "rank", &made->rank) &&
           read_list(item, "notes", read_note, (Target){made->notes, all.room}, error) &&
           read_list(item, "steps", read_step, (Target){made->steps, all.room}, error);
}

static bool read_root(json_t *root, Explanations *all, GError **error)
{
    json_int_t version = json_integer_value(json_object_get(root, "ncclmem_explanation"));
    int room = MAX_ITEMS;
    if (version < 1)
        return fail(error, EXIT_BAD_INPUT, "this is not from `ncclmem explain --output`");
    if (version > FORMAT_VERSION)
        return fail(error, EXIT_BAD_INPUT, "format %lld is from a newer ncclmem", version);
    return read_list(root, "cases", read_case, (Target){all, &room}, error);
}

bool explanations_read(const char *path, Explanations *all, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    size_t mark = g_str_has_prefix(text, UTF8_BYTE_ORDER_MARK) ? strlen(UTF8_BYTE_ORDER_MARK) : 0;
    json_error_t cause;
    json_t *root = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &cause);
    if (!root)
        return fail(error, EXIT_BAD_INPUT, "%s:%d: not valid JSON: %s", path, cause.line,
                    cause.text);
    bool valid = read_root(root, all, error);
    json_decref(root);
    return valid || fail_in(error, "%s: ", path);
}
