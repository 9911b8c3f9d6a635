/* ncclmem gate: `run` and `compare` as one CI job, with its reports. */
#include "commands.h"
#include "rule_flags.h"
#include "usage.h"

#include "base/file.h"
#include "benchmarks.h"
#include "present/compare/formats.h"
#include "results/csv/reader.h"
#include "results/levels.h"
#include "search/launch/subject.h"
#include "sweep/library/library.h"
#include "sweep/recording/recording.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define DEFAULT_FOLDER "ncclmem-gate"
#define CURRENT_FILE "current.csv"
#define NAME_MATCH (G_REGEX_RAW | G_REGEX_CASELESS)

/* In the order of compare_formats. The text goes to standard output. */
static const char *const report_files[] = {NULL, "report.md", "junit.xml", "report.json"};
#define MARKDOWN 1

typedef struct {
    RuleFlags rules;
    char *folder;
    gboolean update;
} Flags;

static void flags_clear(Flags *flags)
{
    rule_flags_clear(&flags->rules);
    g_free(flags->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

/* The values of every --nccl among the flags for `run`, or "". */
static char *nccl_items(char **words)
{
    GString *items = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (g_str_has_prefix(*word, "--nccl="))
            g_string_append_printf(items, "%s,", *word + strlen("--nccl="));
        else if (g_str_equal(*word, "--nccl") && word[1])
            g_string_append_printf(items, "%s,", word[1]);
    }
    return g_string_free(items, FALSE);
}

static bool is_exact_release(const char *target)
{
    ReleaseQuery query;
    return release_query_parse(target, &query, NULL) && release_query_is_exact(&query);
}

/*
 * A range, a series and `latest` pass over a release that is gone from the cache, and that may be
 * the one that regressed. One that is named in full is measured, or the run fails. --nccl says
 * nothing of NVSHMEM's labels.
 */
static bool may_lose_a_release(char **words, const Results *current)
{
    g_autofree char *lists = nccl_items(words);
    g_auto(GStrv) items = g_strsplit(lists, ",", -1);
    bool may_lose = !*lists;
    for (guint i = 0; i < current->cases->len; i++)
        may_lose |= case_is_of_nvshmem(current->cases->pdata[i]);
    for (char **item = items; *item; item++) {
        const char *target = library_request_target(g_strstrip(*item));
        may_lose |= release_query_like(target) && !is_exact_release(target);
    }
    return may_lose;
}

static bool is_pinned(const Product *product G_GNUC_UNUSED, const char *request,
                      void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return is_exact_release(library_request_target(request));
}

/* A workload that was made from a recording names the release that the job had. */
static void warn_if_pinned(char **words)
{
    g_autofree char *items = nccl_items(words);
    if (*items || !g_file_test(words[0], G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(Subject) matrix =
        subject_new((char *[]){words[0], NULL}, benchmarks, &(LaunchFlags){0}, NULL);
    if (matrix && sweeps_visit_requests(matrix->options->sweeps, is_pinned, NULL, NULL))
        say("warning: %s names its releases in full, so no upgrade of NCCL elsewhere can fail this "
            "gate; to watch one, give --nccl, as in --nccl torch=.venv",
            words[0]);
}

/* `words` are the matrix, the baseline and the flags for `run`. */
static bool check_operands(char **words, const Flags *flags, const char *current, GError **error)
{
    if (*words && **words == '-')
        return fail(error, EXIT_BAD_INPUT, "unknown option %s; see --help", *words);
    if (!words[0] || !words[1] || *words[1] == '-')
        return fail(error, EXIT_BAD_INPUT, "give a matrix and a baseline; see --help");
    for (char **word = words + 2; *word; word++) {
        if (g_str_has_prefix(*word, "--only"))
            return fail(
                error, EXIT_BAD_INPUT,
                "--only would leave the baseline's other cases missing; use a smaller matrix");
    }
    g_autofree char *items = nccl_items(words);
    if (!*items && is_recording(words[0]))
        return fail(error, EXIT_BAD_INPUT,
                    "%s replays on the release that it was recorded with, so no upgrade could fail "
                    "this gate; say which NCCL to watch, as in --nccl torch=.venv",
                    words[0]);
    if (file_is_same(words[0], words[1]) ||
        g_regex_match_simple("\\.ya?ml$", words[1], NAME_MATCH, 0))
        return fail(error, EXIT_BAD_INPUT, "%s is a matrix, and the baseline is a CSV; see --help",
                    words[1]);
    if (!flags->update && !g_file_test(words[1], G_FILE_TEST_EXISTS))
        return fail(error, EXIT_BAD_INPUT, "%s does not exist; record it with --update", words[1]);
    return !file_is_same(words[1], current) ||
           fail(error, EXIT_BAD_INPUT, "%s cannot be the baseline", current);
}

/* What an earlier run left must never be judged in this one's place. */
static bool clear_folder(const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, EXIT_BAD_INPUT, "cannot create %s: %s", folder, g_strerror(errno));
    for (size_t i = 0; i < G_N_ELEMENTS(report_files); i++) {
        g_autofree char *path = g_build_filename(folder, i ? report_files[i] : CURRENT_FILE, NULL);
        if (g_unlink(path) != 0 && errno != ENOENT)
            return fail(error, EXIT_BAD_INPUT, "cannot remove %s: %s", path, g_strerror(errno));
    }
    return true;
}

/* --update may have none to read, or replace a CSV that is spoilt, but never some other file. */
static Results *read_baseline(const char *path, bool is_replaced, GError **error)
{
    GStatBuf file;
    if (is_replaced && (g_stat(path, &file) != 0 || !file.st_size))
        return NULL;
    g_autoptr(GError) fault = NULL;
    Results *baseline = results_read(path, &fault);
    if (fault && is_replaced && g_regex_match_simple("\\.csv$", path, NAME_MATCH, 0))
        say("warning: the baseline cannot be read, and will be replaced: %s", fault->message);
    else if (fault)
        g_propagate_prefixed_error(error, g_steal_pointer(&fault), "this is no baseline: ");
    return baseline;
}

static ExitCode measure(char **words, const char *current)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "run", words[0], "--output", current, NULL);
    g_strv_builder_addv(builder, (const char **)words + 2);
    g_auto(GStrv) args = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    ExitCode code = command_run(&args, &error);
    return error ? error_report(error) : code;
}

static void add_to_job_summary(const char *markdown)
{
    const char *path = g_getenv("GITHUB_STEP_SUMMARY");
    FILE *file = path && *path ? fopen(path, "ae") : NULL;
    if (path && *path && (!file || (fputs(markdown, file) == EOF) | fclose(file)))
        say("warning: cannot write %s: %s", path, g_strerror(errno));
}

static bool write_reports(const Comparison *comparison, const char *folder, GError **error)
{
    for (int format = MARKDOWN; format < (int)G_N_ELEMENTS(report_files); format++) {
        g_autofree char *report = comparison_write(comparison, format);
        g_autofree char *path = g_build_filename(folder, report_files[format], NULL);
        if (format == MARKDOWN)
            add_to_job_summary(report);
        if (!file_write(path, report, strlen(report), error))
            return false;
    }
    return true;
}

/* With no folder, only the text is written. */
static ExitCode judge(const Results *baseline, const Results *current, const Rules *rules,
                      const char *folder, GError **error)
{
    g_autoptr(Comparison) comparison = comparison_new(baseline, current, rules, error);
    if (!comparison)
        return EXIT_BAD_INPUT;
    g_autofree char *text = comparison_write(comparison, 0);
    if (print_text("\n", error) && print_text(text, error) && folder)
        write_reports(comparison, folder, error);
    return comparison_exit_code(comparison);
}

/* Against itself, a file fails only for failed, missing or disturbed rows, a leak or a budget. */
static bool update_baseline(const char *path, const Results *baseline, const Results *current,
                            const Rules *rules, ExitCode measured, GError **error)
{
    g_autoptr(Comparison) alone = comparison_new(current, current, rules, error);
    if (!alone)
        return false;
    if (alone->verdict != VERDICT_PASS) {
        g_autofree char *report = comparison_write(alone, 0);
        say("%s", report);
        return fail(error, measured ? measured : EXIT_BAD_INPUT, "%s cannot be a baseline",
                    current->source);
    }
    g_autoptr(GError) unjudged = NULL; /* it is replaced all the same */
    if (baseline)
        judge(baseline, current, rules, NULL, &unjudged);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = NULL;
    gsize length = 0;
    g_mkdir_with_parents(folder, 0777);
    g_autofree char *done = g_strdup_printf("%s is updated\n", path);
    return g_file_get_contents(current->source, &text, &length, error) &&
           file_write(path, text, length, error) && print_text(done, error);
}

ExitCode command_gate(GStrv *args, GError **error)
{
    g_auto(Flags) flags = {0};
    const GOptionEntry entries[] = {
        {"update", 0, 0, G_OPTION_ARG_NONE, &flags.update,
         "Accept the results as the baseline, unless a case failed, leaks or is over budget", NULL},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &flags.folder,
         "For " CURRENT_FILE " and the reports (default " DEFAULT_FOLDER ")", "DIR"},
        RULE_ENTRIES(flags.rules),
        VERDICT_ENTRIES(flags.rules),
        {0},
    };
    CommandUsage usage = {
        "MATRIX BASELINE.csv [FLAG...]",
        "Measures a matrix, a benchmark or a recording, and holds that against a baseline.",
        "Each FLAG goes to `ncclmem run`, as in --nccl .venv --machine h100x8.\n"
        "Exit codes: 0 no regression, 1 a regression or a leak, 2 cannot be judged, 3 cannot "
        "measure here, 4 a case failed.",
        entries, true};
    g_auto(Rules) rules = {0};
    if (!usage_parse(args, usage, error) || !rule_flags_read(&flags.rules, &rules, error))
        return EXIT_DONE;
    rules.fail_on_leak = true;
    char **words = *args + 1;
    const char *folder = flags.folder ? flags.folder : DEFAULT_FOLDER;
    g_autofree char *path = g_build_filename(folder, CURRENT_FILE, NULL);
    if (!check_operands(words, &flags, path, error) || !clear_folder(folder, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Results) baseline = read_baseline(words[1], flags.update, error);
    if (*error)
        return EXIT_BAD_INPUT;

    warn_if_pinned(words);
    ExitCode measured = measure(words, path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        error_set(error, measured ? measured : EXIT_BAD_INPUT, "nothing was measured");
    g_autoptr(Results) current = *error ? NULL : results_read(path, error);
    if (!current)
        return EXIT_BAD_INPUT;
    if (flags.update) {
        update_baseline(words[1], baseline, current, &rules, measured, error);
        return measured;
    }
    rules.keep_labels = may_lose_a_release(words, current);
    ExitCode verdict = judge(baseline, current, &rules, folder, error);
    return verdict ? verdict : measured;
}
