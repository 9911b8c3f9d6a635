#include "run/survey.h"

#include "run/child.h"
#include "run/environment.h"

/* A driver that is not kept loaded can take this long to start, however short --timeout is. */
#define SHORTEST_TIMEOUT_S 60

static bool ask(const Node *node, const Options *options, const char *library, RequestKind kind,
                Reply *reply, GError **error)
{
    g_autoptr(Words) environment = environment_base();
    ChildSpec spec = {.program = node->worker_program,
                      .library = library,
                      .environment = environment,
                      .timeout_s = MAX(options->timeout_s, SHORTEST_TIMEOUT_S)};
    g_autoptr(Child) child = child_ask_once(&spec, kind);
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

static bool identify(const Node *node, const Options *options, Library *library, GError **error)
{
    Reply reply;
    if (ask(node, options, library->path, REQUEST_LOAD, &reply, error))
        return library_identify(library, reply.library.path,
                                version_from_code(reply.library.version_code), error);
    g_prefix_error(error, "cannot load NCCL '%s'%s: ", library->request,
                   g_str_equal(library->request, "system")
                       ? " (name another with --nccl, or run `ncclmem fetch`)"
                       : "");
    return false;
}

/* Also describes the builds in `builds`, for comparing between ranks. */
static bool find_libraries(const Node *node, const Options *options, GPtrArray *libraries,
                           GString *warnings, GString *builds, GError **error)
{
    for (char **request = options->libraries; *request; request++) {
        if (!library_locate(*request, options->cuda, libraries, warnings, error))
            return false;
    }
    for (guint i = 0; i < libraries->len; i++) {
        Library *library = libraries->pdata[i];
        if (!identify(node, options, library, error))
            return false;
        g_autofree char *version = version_format(library->version);
        g_string_append_printf(builds, "%s%s (%s)", i ? ", " : "", version, library->build);
    }
    return libraries_label(libraries, error);
}

GPtrArray *survey_libraries(const Team *world, const Node *node, const Options *options,
                            GError **error)
{
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func((GDestroyNotify)library_free);
    g_autoptr(GString) warnings = g_string_new(NULL);
    g_autoptr(GString) builds = g_string_new(NULL);
    find_libraries(node, options, libraries, warnings, builds, error);
    if (!team_agree(world, error))
        return NULL;

    g_autofree char *first = team_broadcast_text(world, 0, builds->str);
    if (!g_str_equal(first, builds->str))
        error_set(error, EXIT_CANNOT_MEASURE,
                  "--nccl gives %s here, but %s on rank 0; every rank needs the same builds",
                  builds->str, first);
    if (!team_agree(world, error))
        return NULL;
    if (world->rank == 0)
        fputs(warnings->str, stderr);
    return g_steal_pointer(&libraries);
}
