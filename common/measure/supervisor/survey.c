#include "measure/supervisor/survey.h"

#include "config.h"
#include "sweep/cases/expand.h"

/* A driver that is not kept loaded can take this long to start, however short --timeout is. */
#define SHORTEST_TIMEOUT_S 60

Child *survey_ask_for_gpus(const Options *options)
{
    return child_start_asking(&(Request){.kind = REQUEST_GPUS},
                              MAX(options->timeout_s, SHORTEST_TIMEOUT_S));
}

Site *survey_site(const Team *world, const Node *node, Child *asked, GError **error)
{
    Reply reply;
    if (!child_answer(asked, &reply, error))
        g_prefix_error(error, "cannot measure here: ");
    if (!team_agree(world, error))
        return NULL;

    View mine = {.node = node->id, .hcas = (int)node->hcas->len, .visible = reply.gpus};
    g_strlcpy(mine.host, g_get_host_name(), sizeof mine.host);
    g_autofree View *views = g_new(View, world->size);
    team_share(world, &mine, views, sizeof mine);
    return site_new(views, world->size);
}

static bool identify(const Options *options, Library *library, GError **error)
{
    const Product *product = library->product;
    if (child_identify(library, MAX(options->timeout_s, SHORTEST_TIMEOUT_S), error))
        return true;
    /* Its cases will fail, and say why. */
    if (options->rows_only && !g_str_equal(library->name, "system")) {
        Version version;
        g_clear_error(error);
        return library_identify(library, library->path,
                                version_parse(library->name, &version) ? version : (Version){0},
                                error);
    }
    const char *advice = text_format(" (name another with --%s, or run `%s`)", product->name,
                                     product->fetch_command);
    return fail_in(error, "cannot load %s '%s'%s: ", product->title, library->name,
                   g_str_equal(library->name, "system") ? advice : "");
}

static bool find_request(const Options *options, const Library *wanted, GPtrArray *libraries,
                         GString *warnings, GError **error)
{
    guint first = libraries->len;
    bool is_optional = g_str_equal(wanted->asked, SYSTEM_IF_ANY);
    if (!library_locate(wanted->asked, (Wheels){wanted->product, options->cuda}, libraries,
                        warnings, error))
        return false;
    for (guint i = first; i < libraries->len; i++) {
        Library *library = libraries->pdata[i];
        if (!identify(options, library, is_optional ? NULL : error)) {
            g_ptr_array_remove_index(libraries, i);
            return is_optional;
        }
    }
    return true;
}

GPtrArray *survey_libraries(const Team *world, const Options *options, GString *warnings,
                            GError **error)
{
    g_autoptr(GPtrArray) libraries = owning_array_new();
    g_autoptr(GPtrArray) wanted = sweeps_placeholders(options->sweeps);
    bool found = true;
    for (guint i = 0; found && i < wanted->len; i++)
        found = find_request(options, wanted->pdata[i], libraries, warnings, error);
    if (found)
        libraries_label(libraries, error);
    if (!team_agree(world, error))
        return NULL;

    g_autoptr(GString) builds = g_string_new(NULL);
    for (guint i = 0; i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        g_string_append_printf(builds, "%s%s (%s)", i ? ", " : "", version_format(library->version),
                               library->build);
    }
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

static void say_libraries(const GPtrArray *libraries)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Library, library, libraries) {
        const char *line =
            text_format("%s: %s %s (%s), %s", library->label, library->product->title,
                        version_format(library->version), library->build, library->path);
        if (g_hash_table_add(said, (char *)line))
            say("%s", line);
    }
}

/* As under `srun --gpus-per-task=1`. */
static bool hides_neighbours_gpus(const Site *site)
{
    const Seat *first = &site->seats[0];
    for (const Seat *seat = first; seat < first + site->size; seat++) {
        if (seat->view.node == first->view.node && seat->view.visible.count == 1 &&
            !seats_share_gpu(seat, first))
            return true;
    }
    return false;
}

static void warn(GString *warnings, const char *text)
{
    say("warning: %s", text);
    g_string_append_printf(warnings, "warning: %s\n", text);
}

static void warn_of_cases(const Site *site, const GPtrArray *cases, GString *warnings)
{
    bool is_alone = false;
    bool is_native = false;
    bool sweeps_one_node = false;
    FOR_EACH (const Case, item, cases) {
        is_alone |= item->ranks == 1 && !item->nvshmem;
        is_native |= item->ranks > 1 && item->fabric == FABRIC_NATIVE;
        sweeps_one_node |= item->benchmark->sweeps_hcas && item->fabric == FABRIC_IB;
    }
    if (is_alone)
        warn(warnings, "one rank bypasses most of NCCL, so its figures say little about a job");
    if (is_native && hides_neighbours_gpus(site))
        warn(warnings, "each task sees only its own GPU, with which NCCL can lose NVLink or fail; "
                       "under Slurm, use --gpus-per-node in place of --gpus-per-task");
    if (sweeps_one_node)
        warn(warnings,
             "on the ib fabric NCCL gives a GPU only the HCAs beside it, so more may seem "
             "to cost nothing. Launch on two nodes, or measure a twin of them here: `ncclmem run "
             "bench_ib_hca_sweep --machine h100x8`");
}

void survey_announce(const Site *site, const GPtrArray *libraries, const GPtrArray *cases,
                     bool is_probe, GString *warnings)
{
    int nodes = site_layout(site, site->size).nodes;
    say("ncclmem %s: %d MPI rank%s, %d node%s, %d x %s, driver %s", NCCLMEM_VERSION, site->size,
        plural(site->size), nodes, plural(nodes), site->gpus, site->seats[0].gpu.name,
        site->seats[0].view.visible.driver);
    say_libraries(libraries);
    /* A search chooses its releases itself. */
    const char *unwatched = libraries_missing_pythons(libraries, is_probe);
    if (unwatched)
        warn(warnings,
             text_format("the active Python environment has another NCCL than this measures, which "
                         "PyTorch would load; for that one, give --nccl %s",
                         unwatched));
    warn_of_cases(site, cases, warnings);
}
