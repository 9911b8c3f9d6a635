#include "measure/supervisor/supervisor.h"

#include "base/text.h"
#include "measure/supervisor/environment.h"
#include "measure/supervisor/launcher.h"
#include "measure/supervisor/survey.h"
#include "results/resume.h"
#include "sweep/cases/expand.h"

#include <errno.h>

/*
 * Each rank checks for itself, as each has its own nccl.conf and file system. `inherited` gets what
 * it would inherit in each case.
 */
static bool check_cases(const Schedule *self, GPtrArray *inherited, GError **error)
{
    FOR_EACH (const Case, item, self->cases) {
        Layout layout = site_layout(self->site, item->ranks);
        /* The names that a fabric sets are the same on every rank. */
        g_auto(Staging) staging = fabric_stage(
            &(CaseRun){.item = item, .node = &self->node, .site = self->site, .layout = layout});
        if (!environment_check(item, &staging, error))
            return false;
        const char *settings = NULL;
        g_tree_unref(environment_for_case(item, &staging, &settings));
        g_ptr_array_add(inherited, (char *)settings);
    }
    const char *log_dir = self->options->log_dir;
    if (log_dir && g_mkdir_with_parents(log_dir, 0777) != 0)
        return fail(error, EXIT_BAD_INPUT, "--log-dir: cannot create %s: %s", log_dir,
                    g_strerror(errno));
    return true;
}

/* Only here, on the nodes that measure, is it known which library the system's is. */
static bool check_python(const Options *options, const GPtrArray *libraries, GError **error)
{
    const char *folder =
        options->needs_pythons_nccl ? libraries_missing_pythons(libraries, true) : NULL;
    return !folder ||
           fail(
               error, EXIT_BAD_INPUT,
               "the active Python environment has another NCCL than the system's, so no upgrade of "
               "PyTorch could fail this gate; say which to watch, with --nccl torch=%s or --nccl "
               "system",
               folder);
}

static bool claim_case(Schedule *self, Resume *resume, guint position, const GPtrArray *inherited,
                       GError **error)
{
    g_auto(CaseRun) case_run =
        case_run_new(self->cases->pdata[position], self->options, &self->node, self->site, 0);
    Row row = case_run.row;
    g_autoptr(GPtrArray) now = owning_array_new();
    for (int rank = 0; rank < self->site->size; rank++) {
        const Seat *seat = &self->site->seats[rank];
        row.facts.gpu = seat->gpu.name;
        row.facts.driver = seat->view.visible.driver;
        g_variant_get_child(inherited->pdata[rank], position, "^&ay", &row.facts.inherited);
        if (seat->order < row.ranks)
            g_ptr_array_add(now, g_memdup2(&row.facts, sizeof row.facts));
    }
    return resume_claim(resume, &row, case_run.plan, now, self->options->repeat,
                        &self->spared[position], error);
}

static bool resume_output(Schedule *self, const GPtrArray *inherited, GError **error)
{
    Resume *resume = resume_open(self->options->output, error);
    for (guint i = 0; resume && i < self->cases->len; i++) {
        if (!claim_case(self, resume, i, inherited, error))
            return false;
    }
    if (!resume)
        return false;
    g_autoptr(GString) carried = g_string_new(NULL);
    const char *changes = string_set_join(resume->changes, "; ");
    resume_carry_over(resume, self->results, carried);
    say("%u of %u cases are in %s already", self->results->cases->len, self->cases->len,
        resume->path);
    if (*changes)
        say("others there are measured again, as this has changed: %s", changes);
    self->output = output_open(self->options->output, resume->was_interrupted ? resume->path : NULL,
                               carried, error);
    return self->output != NULL;
}

/* Collective. `own` is what this rank would inherit in each case. */
static void open_results(Schedule *self, const GPtrArray *own, GError **error)
{
    const Options *options = self->options;
    g_autoptr(GPtrArray) inherited =
        team_gather(&self->world, g_variant_new_bytestring_array((const char *const *)own->pdata,
                                                                 options->resume ? own->len : 0));
    if (self->world.rank != 0)
        return;
    self->results = results_new("the sweep");
    if (options->resume)
        resume_output(self, inherited, error);
    else if (options->output)
        self->output = output_open(options->output, NULL, NULL, error);
}

/* All that can refuse a run. The output is opened last, so a refusal leaves it untouched. */
static bool prepare(Schedule *self, Child **asked, GString *warnings, GError **error)
{
    const Team *world = &self->world;
    const Options *options = self->options;
    if (node_open(&self->node, world, error))
        self->site = survey_site(world, &self->node, g_steal_pointer(asked), error);
    if (self->site)
        self->libraries = survey_libraries(world, options, warnings, error);
    if (!self->libraries)
        return false;
    self->cases = sweeps_expand(options->sweeps, options->only, self->libraries, self->site, error);
    g_autoptr(GPtrArray) inherited = g_ptr_array_new();
    if (self->cases && check_python(options, self->libraries, error))
        check_cases(self, inherited, error);
    if (!team_agree(world, error) || !self->cases)
        return false;
    self->spared = g_new0(bool, self->cases->len);
    open_results(self, inherited, error);
    team_broadcast(world, 0, self->spared, self->cases->len * sizeof *self->spared);
    return team_agree(world, error);
}

static void supervise(const Options *options, Conclusion *conclude, Child **asked,
                      GString *warnings, GError **error)
{
    Schedule *self = LASTING(Schedule, .options = options, .world = team_world(), .may_share = true,
                             .known_parts = g_hash_table_new(g_str_hash, g_str_equal),
                             .explanations = explanations_new());
    if (!launcher_check_size(self->world.size, error) || !prepare(self, asked, warnings, error))
        return;
    if (self->world.rank == 0)
        survey_announce(self->site, self->libraries, self->cases,
                        options->rows_only || options->explain, warnings);
    if (schedule_run(self, error) && self->world.rank == 0 &&
        (!options->explain || explanations_write(self->explanations, options->explain, error)))
        conclude(options, self->results, self->output, error);
}

/* `ncclmem run` has made the file, so if that is not here, we do not share its folder. It is
 * written in place, as over NFS a new file of that name might not be seen in time. */
static ExitCode hand_over(const Options *options, ExitCode code, const GString *warnings)
{
    g_autofree char *text = g_strdup_printf("%d\n%s", (int)code, warnings->str);
    return options && options->status_file &&
                   g_file_test(options->status_file, G_FILE_TEST_EXISTS) &&
                   g_file_set_contents_full(options->status_file, text, -1,
                                            G_FILE_SET_CONTENTS_NONE, 0666, NULL)
               ? EXIT_DONE
               : code;
}

ExitCode supervisor_main(const Program *program, Conclusion *conclude, char **argv)
{
    g_autoptr(GError) error = NULL;
    Options *options = options_parse(program, argv, &error);
    g_autoptr(GString) warnings = g_string_new(NULL);
    bool speaks = launcher_is_first_task();
    if (options && !options->answer && !options->dry_run) {
        launcher_warn_of_no_pmix();
        g_autoptr(Child) asked = survey_ask_for_gpus(options);
        MPI_Init(NULL, NULL);
        Team world = team_world();
        /* Tasks that joined no common job are each rank 0; only the launcher knows better. */
        speaks = world.rank == 0 && (speaks || world.size > 1);
        supervise(options, conclude, &asked, warnings, &error);
        team_meet(&world);
        MPI_Finalize();
    } else if (options && speaks) {
        options_answer(options, &error);
    }
    return speaks ? hand_over(options, error ? error_report(error) : EXIT_DONE, warnings)
                  : EXIT_DONE;
}
