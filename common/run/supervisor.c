#include "run/supervisor.h"

#include "cases/expand.h"
#include "config.h"
#include "results/resume.h"
#include "run/conclusion.h"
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
    bool *spared; /* per case: --resume found it done */
    /* On rank 0. */
    Output *output;
    Results *results;
} Supervisor;

static void supervisor_clear(Supervisor *supervisor)
{
    g_free(supervisor->spared);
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

/* A job that is ready but for its team and its log. */
static Job job_new(const Supervisor *self, const Case *item)
{
    return (Job){.item = item,
                 .plan = case_plan(item, NULL),
                 .members = site_members(self->site, item->ranks),
                 .layout = site_layout(self->site, item->ranks),
                 .node = self->node,
                 .timeout_s = self->options->timeout_s};
}

static void job_clear(Job *job)
{
    plan_free(job->plan);
    g_ptr_array_unref(job->members);
    g_free(job->log_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static bool take_over_earlier_rows(Supervisor *self, GString *carried, GError **error)
{
    g_autoptr(Resume) resume = resume_open(self->options->output, error);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    if (!resume)
        return false;
    for (guint i = 0; i < self->cases->len; i++) {
        g_auto(Job) job = job_new(self, self->cases->pdata[i]);
        Row row = job_row(&job, strings);
        if (!resume_claim(resume, &row, self->options->repeat, &self->spared[i], error))
            return false;
    }
    resume_carry_over(resume, self->results, carried);
    say("%u of %u cases are in %s already", self->results->cases->len, self->cases->len,
        resume->path);
    return true;
}

static void open_results(Supervisor *self, GError **error)
{
    const Options *options = self->options;
    g_autoptr(GString) carried = options->resume ? g_string_new(NULL) : NULL;
    self->results = results_new("the sweep");
    if (options->output && (!carried || take_over_earlier_rows(self, carried, error)))
        self->output = output_open(options->output, carried, error);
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
    self->cases = sweeps_expand(options->sweeps, options->only, self->libraries, self->site, error);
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

static void print_banner(const Supervisor *supervisor)
{
    const Site *site = supervisor->site;
    int nodes = site_layout(site, site->size).nodes;
    say("ncclmem %s: %d MPI rank%s, %d node%s, %d x %s, driver %s", NCCLMEM_VERSION, site->size,
        plural(site->size), nodes, plural(nodes), site->gpus, site->seats[0].gpu.name,
        site->seats[0].view.visible.driver);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < supervisor->libraries->len; i++) {
        const Library *library = supervisor->libraries->pdata[i];
        g_autofree char *version = version_format(library->version);
        char *line = g_strdup_printf("%s: %s %s (%s), %s", library->label, library->product->title,
                                     version, library->build, library->path);
        if (g_hash_table_add(said, line))
            say("%s", line);
    }
    for (guint i = 0; i < supervisor->cases->len; i++) {
        const Case *item = supervisor->cases->pdata[i];
        if (item->ranks == 1 && !item->nvshmem) {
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

    g_auto(Job) job = job_new(self, item);
    job.team = &team;
    job.log_path = log_path(self, run, team.rank);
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

static void supervise(const Options *options, GError **error)
{
    g_auto(Supervisor) self = {.options = options, .world = team_world()};
    if (!launcher_check_size(self.world.size, error) || !prepare(&self, error))
        return;
    if (self.world.rank == 0)
        print_banner(&self);
    for (guint number = 0; number < self.cases->len; number++) {
        for (int repeat = 0; !self.spared[number] && repeat < options->repeat; repeat++) {
            if (!run_case(&self, number, repeat, error))
                return;
        }
    }
    if (self.world.rank == 0)
        conclude(options, self.results, self.output, error);
}

ExitCode supervisor_main(const Program *program, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_parse(program, argv, &error);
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
        options_answer(options, &error);
    }
    return error && speaks ? error_report(error) : EXIT_DONE;
}
