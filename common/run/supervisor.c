#include "run/supervisor.h"

#include "base/flags.h"
#include "cases/expand.h"
#include "config.h"
#include "results/levels.h"
#include "results/output.h"
#include "run/dry_run.h"
#include "run/environment.h"
#include "run/launcher.h"
#include "run/measure.h"
#include "run/survey.h"

#include <errno.h>

typedef struct {
    const Options *options;
    Team world;
    Node *node;
    Site *site;
    GPtrArray *libraries;
    GPtrArray *cases;
    /* On rank 0. */
    Output *output;
    Results *results;
} Supervisor;

static void supervisor_clear(Supervisor *supervisor)
{
    results_free(supervisor->results);
    output_free(supervisor->output);
    if (supervisor->cases)
        g_ptr_array_unref(supervisor->cases);
    if (supervisor->libraries)
        g_ptr_array_unref(supervisor->libraries);
    site_free(supervisor->site);
    node_free(supervisor->node);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supervisor, supervisor_clear)

/* Each rank checks for itself, as each has its own nccl.conf and file system. */
static bool check_cases(const Supervisor *supervisor, GError **error)
{
    for (guint i = 0; i < supervisor->cases->len; i++) {
        const Case *item = supervisor->cases->pdata[i];
        Layout layout = site_layout(supervisor->site, item->ranks);
        if (!environment_check(item, &layout, error) ||
            (item->fabric == FABRIC_EMULATED_IB && !node_can_emulate(supervisor->node, error)))
            return false;
    }
    const char *log_dir = supervisor->options->log_dir;
    if (log_dir && g_mkdir_with_parents(log_dir, 0777) != 0)
        return fail(error, EXIT_BAD_INPUT, "--log-dir: cannot create %s: %s", log_dir,
                    g_strerror(errno));
    return true;
}

/* Everything that can stop a run from starting. The output comes last, so a refusal leaves it be.
 */
static bool prepare(Supervisor *self, GError **error)
{
    const Team *world = &self->world;
    const Options *options = self->options;
    self->node = node_open(world, error);
    if (self->node)
        self->site = survey_site(world, self->node, options, error);
    if (self->site)
        self->libraries = survey_libraries(world, self->node, options, error);
    if (!self->libraries)
        return false;
    self->cases = sweep_expand(options->sweep, self->libraries, self->site, error);
    if (self->cases)
        check_cases(self, error);
    if (!team_agree(world, error))
        return false;
    if (world->rank == 0 && options->output)
        self->output = output_open(options->output, error);
    return team_agree(world, error);
}

static void print_banner(const Supervisor *supervisor)
{
    const Site *site = supervisor->site;
    int nodes = site_layout(site, site->size).nodes;
    say("ncclmem %s: %d MPI rank%s, %d node%s, %d x %s, driver %s", NCCLMEM_VERSION, site->size,
        plural(site->size), nodes, plural(nodes), site->gpus, site->seats[0].gpu.name,
        site->seats[0].view.visible.driver);
    for (guint i = 0; i < supervisor->libraries->len; i++) {
        const Library *library = supervisor->libraries->pdata[i];
        g_autofree char *version = version_format(library->version);
        say("%s: NCCL %s (%s), %s", library->label, version, library->build, library->path);
    }
    for (guint i = 0; i < supervisor->cases->len; i++) {
        const Case *item = supervisor->cases->pdata[i];
        if (item->ranks == 1) {
            say("warning: one rank bypasses most of NCCL, so its figures say little about a job");
            break;
        }
    }
}

static char *log_path(const Supervisor *supervisor, guint run, int rank)
{
    const char *dir = supervisor->options->log_dir;
    return dir ? g_strdup_printf("%s/run%u-rank%d.log", dir, run, rank) : NULL;
}

/* Collective over the world: ranks that the case does not need sleep in the agreement at its end.
 */
static bool run_case(Supervisor *self, guint number, int repeat, GError **error)
{
    const Case *item = self->cases->pdata[number];
    guint run = number * self->options->repeat + repeat + 1;
    gint64 start_us = g_get_monotonic_time();
    g_auto(Team) team =
        team_subset(&self->world, self->site->seats[self->world.rank].order < item->ranks);
    if (!team.size)
        return team_agree(&self->world, error);

    g_autoptr(Plan) plan = case_plan(item);
    g_autoptr(GPtrArray) members = site_members(self->site, item->ranks);
    g_autofree char *log = log_path(self, run, team.rank);
    Job job = {item,
               plan,
               &team,
               members,
               site_layout(self->site, item->ranks),
               self->node,
               self->options->timeout_s,
               log};
    g_autoptr(GString) csv = g_string_new(NULL);
    g_autofree char *remark = measure(&job, repeat, self->results, csv);
    if (remark) {
        g_autofree char *title = case_title(item);
        if (self->output)
            output_append(self->output, csv, error);
        say("[%u/%u] %s (%.1f s): %s", run, self->cases->len * self->options->repeat, title,
            (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC, remark);
    }
    return team_agree(&self->world, error);
}

static bool check_outcome(const Results *results, GError **error)
{
    guint failed = 0;
    guint skipped = 0;
    guint disturbed = 0;
    for (guint i = 0; i < results->cases->len; i++) {
        const CaseResult *item = results->cases->pdata[i];
        failed += item->failure != NULL;
        skipped += case_is_skipped(item);
        disturbed += case_has_reading(item, READING_DISTURBED);
    }
    if (failed)
        return fail(error, EXIT_CASE_FAILED, "%u of %u case%s failed", failed, results->cases->len,
                    plural(results->cases->len));
    return skipped + disturbed < results->cases->len ||
           fail(error, EXIT_CASE_FAILED, "every case was %s",
                disturbed ? "disturbed or skipped" : "skipped");
}

/* False when no case got as far as NCCL, as on a GPU that is full. */
static bool any_case_started(const Results *results)
{
    for (guint i = 0; i < results->cases->len; i++) {
        const CaseResult *item = results->cases->pdata[i];
        if (!item->failure || !cell_is_setup(item->failure))
            return true;
    }
    return false;
}

static bool conclude(const Supervisor *self, GError **error)
{
    if (!results_seal(self->results, error) ||
        (self->output && !output_finish(self->output, any_case_started(self->results), error)))
        return false;
    g_autoptr(GString) table = g_string_new("\n");
    self->options->sweep->benchmark->summarise(self->results, table);
    if (g_strcmp0(self->options->output, "-") == 0)
        fputs(table->str, stderr);
    else if (!print_text(table->str, error))
        return false;
    return check_outcome(self->results, error);
}

static void supervise(const Options *options, GError **error)
{
    g_auto(Supervisor) self = {.options = options, .world = team_world()};
    if (!launcher_check_size(self.world.size, error) || !prepare(&self, error))
        return;
    if (self.world.rank == 0) {
        self.results = results_new("the sweep");
        print_banner(&self);
    }
    for (guint number = 0; number < self.cases->len; number++) {
        for (int repeat = 0; repeat < options->repeat; repeat++) {
            if (!run_case(&self, number, repeat, error))
                return;
        }
    }
    if (self.world.rank == 0)
        conclude(&self, error);
}

ExitCode supervisor_main(const Benchmark *benchmark, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_parse(benchmark, argv, &error);
    bool speaks = launcher_is_first_task();
    if (options && !options->answer && !options->dry_run) {
        MPI_Init(NULL, NULL);
        Team world = team_world();
        /* Tasks that did not join one job are each its rank 0, and only the launcher knows better.
         */
        speaks = world.rank == 0 && (speaks || world.size > 1);
        supervise(options, &error);
        team_meet(&world);
        MPI_Finalize();
    } else if (options && speaks) {
        g_autofree char *text =
            options->answer ? g_strdup(options->answer) : dry_run_text(options, &error);
        if (text)
            print_text(text, &error);
    }
    return error && speaks ? error_report(error) : EXIT_DONE;
}
