#include "launch/subject.h"

#include "results/csv/reader.h"
#include "results/levels.h"

#include <stdlib.h>
#include <string.h>

#define PROGRAM_PREFIX "bench_"

static GStrv join_args(const char *const *first, const char *const *second)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)first);
    g_strv_builder_addv(all, (const char **)second);
    return g_strv_builder_end(all);
}

/* Takes `args`. */
static Subject *parse(Program program, GStrv args, const LaunchFlags *flags, GError **error)
{
    g_autoptr(Subject) subject = g_new(Subject, 1);
    *subject =
        (Subject){.flags = flags, .program = program, .name = program_name(&program), .args = args};
    g_auto(GStrv) argv =
        join_args((const char *[]){subject->name, NULL}, (const char *const *)args);
    subject->options = options_parse(&program, argv, error);
    return subject->options ? g_steal_pointer(&subject) : NULL;
}

static bool check_flags(const Subject *subject, GError **error)
{
    const Options *options = subject->options;
    if (options->output || options->explain || options->rows_only || options->timed)
        return fail(error, EXIT_BAD_INPUT, "this command chooses where %s writes; see --help",
                    subject->name);
    return true;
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

char *program_name(const Program *program)
{
    return g_strconcat(PROGRAM_PREFIX, program->benchmark ? program->benchmark->name : "matrix",
                       NULL);
}

bool subject_ends_dry(const Subject *subject, GError **error)
{
    if (subject->options->dry_run)
        options_answer(subject->options, error);
    return subject->options->dry_run;
}

static Subject *read_words(char **words, const Benchmark *const *benchmarks, bool takes_bare_name,
                           const LaunchFlags *flags, GError **error)
{
    if (!*words || **words == '-') {
        error_set(error, EXIT_BAD_INPUT, "name a benchmark, a matrix or a recording; see --help");
        return NULL;
    }
    Program program = {.benchmarks = benchmarks};
    bool is_named = program_choose(&program, *words, takes_bare_name);
    return parse(program, g_strdupv(words + is_named), flags, error);
}

Subject *subject_new(char **words, const Benchmark *const *benchmarks, const LaunchFlags *flags,
                     GError **error)
{
    g_autoptr(Subject) subject = read_words(words, benchmarks, true, flags, error);
    return subject && check_flags(subject, error) ? g_steal_pointer(&subject) : NULL;
}

Subject *subject_new_to_run(char **words, const Benchmark *const *benchmarks,
                            const LaunchFlags *flags, GError **error)
{
    return read_words(words, benchmarks, false, flags, error);
}

Subject *subject_extend(const Subject *subject, const char *const *more, GError **error)
{
    return parse(subject->program, join_args((const char *const *)subject->args, more),
                 subject->flags, error);
}

void subject_free(Subject *subject)
{
    if (!subject)
        return;
    g_free(subject->name);
    g_strfreev(subject->args);
    options_free(subject->options);
    g_free(subject);
}

const GPtrArray *subject_given(const Subject *subject, const char *axis)
{
    return axes_values(subject->options->flags->common, axis);
}

const Product *subject_product(const Subject *subject)
{
    const GPtrArray *sweeps = subject->options->sweeps;
    for (guint i = 0; i < sweeps->len; i++) {
        if (!((const Sweep *)sweeps->pdata[i])->benchmark->measures_nvshmem)
            return &nccl_product;
    }
    return &nvshmem_product;
}

/* A launcher exits 1 for its own errors too, and says much about any code but 0. So ours comes by a
 * file, as its first line, and the warnings follow. */
ExitCode subject_run(const Subject *subject, const char *more, GStrv *warnings, GError **error)
{
    if (!launch_fetch(subject->flags, subject->options, error))
        return EXIT_CANNOT_MEASURE;
    g_autoptr(Scratch) status = scratch_new(".status");
    g_file_set_contents(status, "", 0, NULL);
    g_auto(GStrv) args = join_args((const char *const *)subject->args,
                                   (const char *[]){"--status-file", status, more, NULL});
    g_auto(GStrv) command =
        launch_command(subject->flags, subject->options, subject->name, args, error);
    ExitCode code = EXIT_DONE;
    if (!command || !launch_run(command, &code, error))
        return code;
    if (code == EXIT_REGRESSION)
        launch_failed(command, (int)code, error);
    g_autofree char *told = NULL;
    if (code != EXIT_DONE || !g_file_get_contents(status, &told, NULL, NULL))
        return code;
    char *rest = NULL;
    code = (ExitCode)strtol(told, &rest, 10);
    if (warnings)
        *warnings = g_strsplit(g_strstrip(rest), "\n", -1);
    return code;
}

/* With `more` arguments, which have it write `file`. */
static bool run(const Subject *subject, const char *const *more, const char *file, ExitCode *code,
                GError **error)
{
    g_auto(GStrv) args = join_args((const char *const *)subject->args, more);
    g_auto(GStrv) command =
        launch_command(subject->flags, subject->options, subject->name, args, error);
    if (!command || !launch_run(command, code, error))
        return false;
    if (*code == EXIT_REGRESSION)
        return launch_failed(command, (int)*code, error);
    if (*code != EXIT_DONE && *code != EXIT_CASE_FAILED)
        return fail(error, *code, "%s could not measure; it says why above", subject->name);
    return g_file_test(file, G_FILE_TEST_EXISTS) ||
           fail(error, EXIT_CANNOT_MEASURE,
                "%s wrote nothing here; work in a folder that rank 0 shares", subject->name);
}

bool subject_explain(const Subject *subject, Explanations *all, ExitCode *code, GError **error)
{
    g_autoptr(Scratch) file = scratch_new(".json");
    return run(subject, (const char *[]){"--explain", file, NULL}, file, code, error) &&
           explanations_read(file, all, error);
}

/* A GPU that is full, or busy with something else, says nothing of the library. */
static bool check_machine(const CaseResult *item, GError **error)
{
    const Cell *failure = item->failure;
    if (failure && cell_is_setup(failure) && !cell_lacks_library(failure)) {
        g_autofree char *what = cell_describe(failure);
        return fail(error, EXIT_CANNOT_MEASURE, "cannot measure here: %s", what);
    }
    return !case_has_reading(item, READING_DISTURBED) ||
           fail(error, EXIT_CANNOT_MEASURE,
                "a reading of %s was disturbed; try again on an idle GPU", item->label);
}

Results *subject_measure(const Subject *subject, const Scratch *file, GError **error)
{
    bool resumes = g_file_test(file, G_FILE_TEST_EXISTS);
    ExitCode code = EXIT_DONE;
    const char *more[] = {"--rows-only", "--output", file, resumes ? "--resume" : NULL, NULL};
    if (!run(subject, more, file, &code, error))
        return NULL;
    g_autoptr(Results) results = results_read(file, error);
    for (guint i = 0; results && i < results->cases->len; i++) {
        if (!check_machine(results->cases->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&results);
}
