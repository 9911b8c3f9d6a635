#include "run/survey.h"

#include "cases/expand.h"
#include "run/child.h"
#include "run/environment.h"

/* A driver that is not kept loaded can take this long to start, however short --timeout is. */
#define SHORTEST_TIMEOUT_S 60

static bool ask(const Node *node, const Options *options, const char *path, RequestKind kind,
                Reply *reply, GError **error)
{
    g_autoptr(Words) environment = environment_base();
    ChildSpec spec = {.program = node->worker_program,

                      .environment = environment,
                      .timeout_s = MAX(options->timeout_s, SHORTEST_TIMEOUT_S)};
    Request request = {.kind = kind};
    g_strlcpy(request.path, path, sizeof request.path);
    g_autoptr(Child) child = child_ask_once(&spec, &request);
    *reply = child->reply;
    g_autofree char *cause = child_explain(child);
    return reply->status == STATUS_OK || fail(error, EXIT_CANNOT_MEASURE, "%s", cause);
}

Site *survey_site(const Team *world, const Node *node, const Options *options, GError **error)
{
    Reply reply;
    if (!ask(node, options, "", REQUEST_GPUS, &reply, error))
        g_prefix_error(error, "cannot measure here: ");
    if (!team_agree(world, error))
        return NULL;

    View mine = {.node = node->id, .hcas = (int)node->hcas->len, .visible = reply.gpus};
    g_strlcpy(mine.host, g_get_host_name(), sizeof mine.host);
    g_autofree View *views = g_new(View, world->size);
    team_share(world, &mine, views, sizeof mine);
    return site_new(views, world->size);
}

typedef struct {
    const Node *node;
    const Options *options;
    GPtrArray *libraries;
    GString *warnings;
    GString *builds; /* described, for comparing between ranks */
} Search;

static bool identify(const Search *search, Library *library, GError **error)
{
    const Product *product = library->product;
    Reply reply;
    if (ask(search->node, search->options, library->path,
            product == &nccl_product ? REQUEST_LOAD_NCCL : REQUEST_LOAD_NVSHMEM, &reply, error))
        return library_identify(library, reply.library.path,
                                version_from_code(reply.library.version_code), error);
    g_autofree char *advice = g_strdup_printf(" (name another with --%s, or run `%s`)",
                                              product->name, product->fetch_command);
    g_prefix_error(error, "cannot load %s '%s'%s: ", product->title, library->name,
                   g_str_equal(library->name, "system") ? advice : "");
    return false;
}

static bool find_request(const Product *product, const char *request, void *data, GError **error)
{
    Search *search = data;
    guint first = search->libraries->len;
    bool is_optional = g_str_equal(request, SYSTEM_IF_ANY);
    if (!library_locate(request, (Shelf){product, search->options->cuda}, search->libraries,
                        search->warnings, error))
        return false;
    for (guint i = first; i < search->libraries->len; i++) {
        Library *library = search->libraries->pdata[i];
        if (!identify(search, library, is_optional ? NULL : error)) {
            g_ptr_array_remove_index(search->libraries, i);
            return is_optional;
        }
        g_autofree char *version = version_format(library->version);
        g_string_append_printf(search->builds, "%s%s (%s)", i ? ", " : "", version, library->build);
    }
    return true;
}

GPtrArray *survey_libraries(const Team *world, const Node *node, const Options *options,
                            GError **error)
{
    g_autoptr(GPtrArray) libraries = libraries_new();
    g_autoptr(GString) warnings = g_string_new(NULL);
    g_autoptr(GString) builds = g_string_new(NULL);
    Search search = {node, options, libraries, warnings, builds};
    if (sweeps_visit_requests(options->sweeps, find_request, &search, error))
        libraries_label(libraries, error);
    if (!team_agree(world, error))
        return NULL;

    g_autofree char *first = team_broadcast_text(world, 0, builds->str);
    if (!g_str_equal(first, builds->str))
        error_set(error, EXIT_CANNOT_MEASURE,
                  "the libraries are %s here, but %s on rank 0; every rank needs the same builds",
                  builds->str, first);
    if (!team_agree(world, error))
        return NULL;
    if (world->rank == 0)
        fputs(warnings->str, stderr);
    return g_steal_pointer(&libraries);
}
