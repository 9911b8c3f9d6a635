#include "launch/subject.h"

#include "results/csv/reader.h"
#include "results/levels.h"
#include "sweep/cases/expand.h"
#include "sweep/cases/parts.h"

#include <stdlib.h>
#include <string.h>

#define PROGRAM_PREFIX "bench_"

CommandRequest command_request_new(void)
{
    return *LASTING(CommandRequest, .typed = axes_new());
}

bool program_choose(Program *program, const char *word, bool takes_bare_name)
{
    g_autofree char *file = g_path_get_basename(word);
    bool is_program = g_str_has_prefix(file, PROGRAM_PREFIX);
    const char *name = is_program ? file + strlen(PROGRAM_PREFIX) : word;
    for (const Benchmark *const *each = program->benchmarks;
         (is_program || takes_bare_name) && *each; each++)
        program->benchmark = g_str_equal((*each)->name, name) ? *each : program->benchmark;
    return program->benchmark || (is_program && g_str_equal(name, "matrix"));
}

bool subject_ends_dry(const Subject *subject, GError **error)
{
    if (subject->options->dry_run)
        options_answer(subject->options, error);
    return subject->options->dry_run;
}

Subject *subject_new(const CommandRequest *request, const Benchmark *const *benchmarks,
                     GError **error)
{
    char **operands = request->operands;
    if (!*operands || **operands == '-')
        return fail_null(error, EXIT_BAD_INPUT,
                         "name a benchmark, a matrix or a recording; see --help");
    Program program = {.benchmarks = benchmarks};
    if (program_choose(&program, *operands, !request->is_plain_run))
        operands++;
    Options *options = options_read(&program, request->typed, operands, error);
    if (!options)
        return NULL;
    const char *name = program.benchmark ? program.benchmark->name : "matrix";
    if (!request->is_plain_run &&
        (options->output || options->explain || options->rows_only || options->timed))
        return fail_null(error, EXIT_BAD_INPUT,
                         "this command chooses where " PROGRAM_PREFIX "%s writes; see --help",
                         name);
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_strv_builder_addv(args, (const char **)operands);
    bench_flags_write(request->typed, args);
    return LASTING(Subject, .flags = &request->launch,
                   .name = text_format(PROGRAM_PREFIX "%s", name), .args = g_strv_builder_end(args),
                   .options = options);
}

const GPtrArray *subject_given(const Subject *subject, const char *axis)
{
    return axes_values(subject->options->flags->common, axis);
}

const Product *subject_product(const Subject *subject)
{
    const GPtrArray *sweeps = subject->options->sweeps;
    FOR_EACH (const Sweep, sweep, sweeps) {
        if (!sweep->benchmark->measures_nvshmem)
            return &nccl_product;
    }
    return &nvshmem_product;
}

GPtrArray *subject_sweeps(const Subject *subject)
{
    const char *const *libraries = subject->variation.libraries;
    const char *axis = subject_product(subject)->name;
    GPtrArray *sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)sweep_free);
    for (guint i = 0; i < subject->options->sweeps->len; i++) {
        Sweep *sweep = sweep_copy(subject->options->sweeps->pdata[i]);
        if (libraries[0])
            axes_remove(sweep->common, axis);
        for (size_t j = 0; j < G_N_ELEMENTS(subject->variation.libraries) && libraries[j]; j++)
            axes_add(sweep->common, axis, libraries[j]);
        g_ptr_array_add(sweeps, sweep);
    }
    return sweeps;
}

bool subject_fetch(const Subject *subject, GError **error)
{
    g_autoptr(GPtrArray) sweeps = subject_sweeps(subject);
    if (subject->flags->offline || sweeps_fetch(sweeps, subject->options->cuda, error))
        return true;
    return fail_in(error, "cannot fetch (--offline uses what is cached): ");
}

static void add_only(GStrvBuilder *args, const CaseResult *item)
{
    g_autoptr(GString) flag = g_string_new(NULL);
    g_string_printf(flag, "--only=%s,ranks=%d,fabric=%s", item->key.bench, item->key.ranks,
                    item->key.fabric);
    g_autoptr(Words) params = words_parse(item->key.params);
    for (WordsIter word = {0}; words_next(params, &word);) {
        if (!strpbrk(word.value, ", "))
            g_string_append_printf(flag, ",%s=%s", word.name, word.value);
    }
    g_strv_builder_add(args, flag->str);
}

static void add_variant(GStrvBuilder *args, Words *settings)
{
    g_autoptr(GString) flag = g_string_new("--variant=");
    g_string_append(flag, words_format(settings));
    for (WordsIter word = {0}; words_next(settings, &word);) {
        if (!word.value)
            g_string_append_printf(flag, " %s", word.name);
    }
    g_strv_builder_add(args, flag->str);
}

static void add_variation(GStrvBuilder *args, const Variation *variation, const Product *product)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variation->libraries) && variation->libraries[i]; i++)
        g_strv_builder_add(args, text_format("--%s=%s", product->name, variation->libraries[i]));
    if (variation->only)
        add_only(args, variation->only);
    if (variation->settings)
        add_variant(args, variation->settings);
    if (variation->is_timed)
        g_strv_builder_add(args, "--timed");
    if (variation->runs_cases_singly)
        g_strv_builder_add(args, "--one-at-a-time");
}

static int ranks_needed(const Subject *subject)
{
    const Options *options = subject->options;
    int jobs = subject->variation.runs_cases_singly ? 1 : options->jobs;
    int usual = launch_usual_ranks();
    int ranks = usual;
    g_autoptr(GPtrArray) libraries = sweeps_placeholders(options->sweeps);
    g_autoptr(GPtrArray) cases = sweeps_expand(options->sweeps, NULL, libraries, NULL, NULL);
    FOR_EACH (const Case, item, cases) {
        int named = item->ranks ? item->ranks : usual;
        g_autoptr(Plan) plan = item->parts == PARTS_ON ? case_plan(item, NULL) : NULL;
        ranks = MAX(ranks, plan ? parts_ranks(item, plan, false) : named * jobs);
    }
    return ranks;
}

/*
 * `outputs` are the flags that say where the benchmark is to write. A launcher exits 1 for its own
 * errors too, and says much about any code but 0. So ours comes by a file, as its first line, and
 * the warnings follow.
 */
static bool run(const Subject *subject, const char **outputs, ExitCode *code, GStrv *warnings,
                GError **error)
{
    g_autoptr(Scratch) status = scratch_new(".status");
    g_file_set_contents(status, "", 0, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)subject->args);
    add_variation(builder, &subject->variation, subject_product(subject));
    g_strv_builder_addv(builder, outputs);
    g_strv_builder_add_many(builder, "--status-file", status, NULL);
    g_auto(GStrv) args = g_strv_builder_end(builder);
    g_auto(GStrv) command =
        launch_command(subject->flags, ranks_needed(subject), subject->name, args, error);
    if (!command || !launch_run(command, code, error))
        return false;
    g_autofree char *told = NULL;
    if (*code != EXIT_DONE || !g_file_get_contents(status, &told, NULL, NULL))
        return true;
    if (!*told)
        say("warning: rank 0 left no exit code here; it did not run, or does not share this "
            "folder");
    char *rest = NULL;
    *code = (ExitCode)strtol(told, &rest, 10);
    if (warnings)
        *warnings = g_strsplit(g_strstrip(rest), "\n", -1);
    return true;
}

ExitCode subject_run(const Subject *subject, GStrv *warnings, GError **error)
{
    ExitCode code = EXIT_CANNOT_MEASURE;
    if (subject_fetch(subject, error))
        run(subject, (const char *[]){NULL}, &code, warnings, error);
    return code;
}

/* `outputs` have it write `file`. */
static bool run_into(const Subject *subject, const char **outputs, const char *file, ExitCode *code,
                     GError **error)
{
    if (!run(subject, outputs, code, NULL, error))
        return false;
    if (*code != EXIT_DONE && *code != EXIT_CASE_FAILED)
        return fail(error, MAX(*code, EXIT_BAD_INPUT), "%s could not measure; it says why above",
                    subject->name);
    return g_file_test(file, G_FILE_TEST_EXISTS) ||
           fail(error, EXIT_CANNOT_MEASURE,
                "%s wrote nothing here; work in a folder that rank 0 shares", subject->name);
}

bool subject_explain(const Subject *subject, Explanations *all, ExitCode *code, GError **error)
{
    g_autoptr(Scratch) file = scratch_new(".json");
    return run_into(subject, (const char *[]){"--explain", file, NULL}, file, code, error) &&
           explanations_read(file, all, error);
}

/* A GPU that is full, or busy with something else, says nothing of the library. */
static bool check_machine(const CaseResult *item, GError **error)
{
    const Cell *failure = item->failure;
    if (failure && cell_is_setup(failure) && !g_str_has_prefix(failure->note, NOTE_CANNOT_LOAD))
        return fail(error, EXIT_CANNOT_MEASURE, "cannot measure here: %s", cell_describe(failure));
    return !case_has_reading(item, READING_DISTURBED) ||
           fail(error, EXIT_CANNOT_MEASURE,
                "a reading of %s was disturbed; try again on an idle GPU", item->label);
}

Results *subject_measure(const Subject *subject, const Scratch *file, GError **error)
{
    ExitCode code = EXIT_DONE;
    const char *outputs[] = {"--rows-only", "--output", file, NULL};
    if (!run_into(subject, outputs, file, &code, error))
        return NULL;
    g_autoptr(Results) results = results_read(file, error);
    for (guint i = 0; results && i < results->cases->len; i++) {
        if (!check_machine(results->cases->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&results);
}
