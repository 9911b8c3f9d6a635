#include "sweep/machine/machine.h"

#include "base/charset.h"
#include "base/file.h"
#include "base/process.h"
#include "model/emulation.h"
#include "sweep/machine/parts.h"

#include <inttypes.h>
#include <string.h>

void machine_free(Machine *machine)
{
    g_free(machine->topology);
    g_tree_unref(machine->env);
    g_free(machine);
}

Words *machine_twin_settings(const Machine *machine)
{
    Words *settings = words_new();
    words_set(settings, TWIN_BUS_IDS, machine->bus_ids);
    words_set_number(settings, TWIN_SM, machine->sm);
    words_set_number(settings, TWIN_P2P, machine->p2p);
    words_set_number(settings, TWIN_MULTICAST_BYTES, machine->multicast_bytes);
    return settings;
}

/* A name has neither a folder nor a suffix, so no file that lies about can take its place. */
static bool is_name(const char *request)
{
    return !strpbrk(request, "/.");
}

char *machine_request_from(const char *request, const char *folder)
{
    return is_name(request) || g_path_is_absolute(request)
               ? g_strdup(request)
               : g_build_filename(folder, request, NULL);
}

static bool read_either(const char *bytes, size_t length, const char *path, Machine *machine,
                        GError **error)
{
    g_autofree char *text = text_decode(bytes, length, path, error);
    if (!text)
        return false;
    if (text[strspn(text, " \t\r\n")] == '<' || g_str_has_suffix(path, ".xml")) {
        g_autoptr(GPtrArray) dump = dump_parse(text, strlen(text), path, error);
        return dump && layout_read(dump, path, machine, error);
    }
    g_autoptr(Document) document = document_parse(bytes, length, path, error);
    return document && description_read(document->root, machine, error);
}

Machine *machine_parse(const char *bytes, size_t length, const char *path, GError **error)
{
    g_autoptr(Machine) machine = NEW(Machine, .summary = "", .env = words_new());
    if (!read_either(bytes, length, path, machine, error))
        return NULL;
    g_autofree char *file = g_filename_display_basename(path);
    /* Of what NCCL is shown, so that neither a comment nor an editor's habits make another case. */
    g_autofree char *shown = g_strdup_printf("%s%d %" PRId64 "%s", machine->topology, machine->p2p,
                                             machine->multicast_bytes, words_format(machine->env));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, shown, -1);
    machine->name = text_format("%s@%.8s", file, digest);
    machine->request = g_intern_string(path);
    return g_steal_pointer(&machine);
}

static Machine *load(const char *request, GError **error)
{
    const char *path = is_name(request) ? shipped_path("machines", request) : request;
    if (!path)
        return fail_null(error, EXIT_BAD_INPUT,
                         "'%s' is not one of %s; a file's name needs a . or a /", request,
                         shipped_names("machines"));
    size_t length = 0;
    g_autofree char *bytes = file_read(path, &length, error);
    Machine *machine = bytes ? machine_parse(bytes, length, path, error) : NULL;
    if (machine && is_name(request))
        machine->name = machine->request = g_intern_string(request);
    return machine;
}

const Machine *machine_find(const char *request, GError **error)
{
    static GHashTable *interned;
    interned = interned ? interned : g_hash_table_new(g_str_hash, g_str_equal);
    Machine *machine = g_hash_table_lookup(interned, request);
    if (machine)
        return machine;
    machine = load(request, error);
    if (machine)
        g_hash_table_insert(interned, (char *)machine->request, machine);
    return machine;
}
