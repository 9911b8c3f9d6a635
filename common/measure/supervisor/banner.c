#include "measure/supervisor/banner.h"

#include "base/text.h"
#include "config.h"
#include "sweep/cases/case.h"

static void say_libraries(const GPtrArray *libraries)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        g_autofree char *version = version_format(library->version);
        char *line = g_strdup_printf("%s: %s %s (%s), %s", library->label, library->product->title,
                                     version, library->build, library->path);
        if (g_hash_table_add(said, line))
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
    for (guint i = 0; i < cases->len; i++) {
        const Case *item = cases->pdata[i];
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

void banner_say(const Site *site, const GPtrArray *libraries, const GPtrArray *cases, bool is_probe,
                GString *warnings)
{
    int nodes = site_layout(site, site->size).nodes;
    say("ncclmem %s: %d MPI rank%s, %d node%s, %d x %s, driver %s", NCCLMEM_VERSION, site->size,
        plural(site->size), nodes, plural(nodes), site->gpus, site->seats[0].gpu.name,
        site->seats[0].view.visible.driver);
    say_libraries(libraries);
    /* A search chooses its releases itself. */
    g_autofree char *unwatched = libraries_missing_pythons(libraries, is_probe);
    if (unwatched) {
        g_autofree char *text =
            g_strconcat("the active Python environment has another NCCL than this measures, which "
                        "PyTorch would load; for that one, give --nccl ",
                        unwatched, NULL);
        warn(warnings, text);
    }
    warn_of_cases(site, cases, warnings);
}
