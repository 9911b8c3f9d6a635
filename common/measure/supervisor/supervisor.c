#include "measure/supervisor/supervisor.h"

#include "base/text.h"
#include "conclusion.h"
#include "config.h"
#include "measure/supervisor/environment.h"
#include "measure/supervisor/launcher.h"
#include "measure/supervisor/schedule.h"
#include "measure/supervisor/survey.h"
#include "results/resume.h"
#include "sweep/cases/expand.h"

#include <errno.h>

static void schedule_clear(Schedule *self)
{
    g_free(self->spared);
    g_ptr_array_unref(self->explanations);
    results_free(self->results);
    output_free(self->output);
    if (self->cases)
        g_ptr_array_unref(self->cases);
    site_free(self->site);
    node_free(self->node);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Schedule, schedule_clear)

/* Each rank checks for itself, as each has its own nccl.conf and file system. */
static bool check_cases(const Schedule *self, GError **error)
{
    for (guint i = 0; i < self->cases->len; i++) {
        const Case *item = self->cases->pdata[i];
        Layout layout = site_layout(self->site, item->ranks);
        if (!environment_check(item, &layout, error) ||
            (item->fabric == FABRIC_EMULATED_IB && !node_can_emulate(self->node, error)))
            return false;
    }
    const char *log_dir = self->options->log_dir;
    if (log_dir && g_mkdir_with_parents(log_dir, 0777) != 0)
        return fail(error, EXIT_BAD_INPUT, "--log-dir: cannot create %s: %s", log_dir,
                    g_strerror(errno));
    return true;
}

static bool take_over_earlier_rows(Schedule *self, GString *carried, GError **error)
{
    g_autoptr(Resume) resume = resume_open(self->options->output, error);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    if (!resume)
        return false;
    for (guint i = 0; i < self->cases->len; i++) {
        g_auto(CaseRun) case_run =
            case_run_new(self->cases->pdata[i], self->options, self->node, self->site, 0);
        Row row = case_run_row(&case_run, strings);
        if (!resume_claim(resume, &row, self->options->repeat, &self->spared[i], error))
            return false;
    }
    resume_carry_over(resume, self->results, carried);
    say("%u of %u cases are in %s already", self->results->cases->len, self->cases->len,
        resume->path);
    return true;
}

static void open_results(Schedule *self, GError **error)
{
    const Options *options = self->options;
    g_autoptr(GString) carried = options->resume ? g_string_new(NULL) : NULL;
    self->results = results_new("the sweep");
    if (options->output && (!carried || take_over_earlier_rows(self, carried, error)))
        self->output = output_open(options->output, carried, error);
}

/* Everything that can stop a run from starting. The output comes last, so a refusal leaves it be.
 */
static bool prepare(Schedule *self, Child **asked, GPtrArray **libraries, GError **error)
{
    const Team *world = &self->world;
    const Options *options = self->options;
    self->node = node_open(world, error);
    if (self->node)
        self->site = survey_site(world, self->node, g_steal_pointer(asked), error);
    if (self->site)
        *libraries = survey_libraries(world, options, error);
    if (!*libraries)
        return false;
    self->cases = sweeps_expand(options->sweeps, options->only, *libraries, self->site, error);
    if (self->cases)
        check_cases(self, error);
    if (!team_agree(world, error) || !self->cases)
        return false;
    self->spared = g_new0(bool, self->cases->len);
    if (world->rank == 0)
        open_results(self, error);
    team_broadcast(world, 0, self->spared, self->cases->len * sizeof *self->spared);
    return team_agree(world, error);
}

static void print_banner(const Schedule *self, const GPtrArray *libraries)
{
    const Site *site = self->site;
    int nodes = site_layout(site, site->size).nodes;
    say("ncclmem %s: %d MPI rank%s, %d node%s, %d x %s, driver %s", NCCLMEM_VERSION, site->size,
        plural(site->size), nodes, plural(nodes), site->gpus, site->seats[0].gpu.name,
        site->seats[0].view.visible.driver);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        g_autofree char *version = version_format(library->version);
        char *line = g_strdup_printf("%s: %s %s (%s), %s", library->label, library->product->title,
                                     version, library->build, library->path);
        if (g_hash_table_add(said, line))
            say("%s", line);
    }
    for (guint i = 0; i < self->cases->len; i++) {
        const Case *item = self->cases->pdata[i];
        if (item->ranks == 1 && !item->nvshmem) {
            say("warning: one rank bypasses most of NCCL, so its figures say little about a job");
            break;
        }
    }
}

static void supervise(const Options *options, Child **asked, GError **error)
{
    g_autoptr(GPtrArray) libraries = NULL;
    g_auto(Schedule) self = {
        .options = options, .world = team_world(), .explanations = explanations_new()};
    if (!launcher_check_size(self.world.size, error) || !prepare(&self, asked, &libraries, error))
        return;
    if (self.world.rank == 0)
        print_banner(&self, libraries);
    if (schedule_run(&self, error) && self.world.rank == 0 &&
        (!options->explain || explanations_write(self.explanations, options->explain, error)))
        conclude(options, self.results, self.output, error);
}

ExitCode supervisor_main(const Program *program, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_parse(program, argv, &error);
    bool speaks = launcher_is_first_task();
    if (options && !options->answer && !options->dry_run) {
        launcher_warn_of_no_pmix();
        g_autoptr(Child) asked = survey_ask_for_gpus(options);
        MPI_Init(NULL, NULL);
        Team world = team_world();
        /* Tasks that did not join one job are each its rank 0, and only the launcher knows better.
         */
        speaks = world.rank == 0 && (speaks || world.size > 1);
        supervise(options, &asked, &error);
        team_meet(&world);
        MPI_Finalize();
    } else if (options && speaks) {
        options_answer(options, &error);
    }
    return error && speaks ? error_report(error) : EXIT_DONE;
}
