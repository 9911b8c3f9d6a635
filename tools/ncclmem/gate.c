/* ncclmem gate: `run` and `compare` as one CI job, with its reports. */
#include "commands.h"
#include "usage.h"

#include "base/file.h"
#include "benchmarks.h"
#include "gate/formats.h"
#include "results/csv/reader.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define DEFAULT_FOLDER "ncclmem-gate"
#define CURRENT_FILE "current.csv"

/* In the order of compare_formats. The text goes to standard output. */
static const char *const report_files[] = {NULL, "report.md", "junit.xml", "report.json"};
#define MARKDOWN 1

/*
 * A range, a series and `latest` pass over a release that is gone from the cache, and that may be
 * the one that regressed. One that is named in full is measured, or the run fails. --nccl says
 * nothing of NVSHMEM's labels.
 */
static bool may_lose_a_release(const Subject *subject, const Results *current)
{
    const GPtrArray *requests = subject_given(subject, nccl_product.name);
    bool may_lose = !requests;
    FOR_EACH (const CaseResult, item, current->cases)
        may_lose |= item->of_nvshmem;
    for (guint i = 0; requests && i < requests->len; i++) {
        ReleaseQuery query;
        may_lose |= release_query_parse(library_request_target(requests->pdata[i]), &query, NULL) &&
                    !release_query_is_exact(&query);
    }
    return may_lose;
}

/* To releases, series or closed ranges. The NCCL that NVSHMEM may find is not what is measured. */
static bool are_pinned(const GPtrArray *sweeps)
{
    g_autoptr(GPtrArray) wanted = sweeps_placeholders(sweeps);
    FOR_EACH (const Library, library, wanted) {
        const char *target = library_request_target(library->asked);
        ReleaseQuery query;
        if (!g_str_equal(target, SYSTEM_IF_ANY) &&
            (!release_query_parse(target, &query, NULL) || query.high.minor == ANY))
            return false;
    }
    return true;
}

static bool check_subject(const Subject *subject, const char *name, GError **error)
{
    if (subject->options->only->len)
        return fail(error, EXIT_BAD_INPUT,
                    "--only would leave the baseline's other cases missing; use a smaller matrix");
    const Product *product = subject_product(subject);
    if (!subject_given(subject, product->name) && are_pinned(subject->options->sweeps))
        return fail(
            error, EXIT_BAD_INPUT,
            "%s is tied to fixed releases, so no upgrade could fail this gate; say which %s "
            "to watch, as in --%s torch=.venv",
            name, product->title, product->name);
    return true;
}

/* Adds the gate's own flags for the benchmark to the request. */
static Subject *read_subject(CommandRequest *request, const char *current, GError **error)
{
    char *matrix = request->operands[0];
    axes_add(request->typed, "output", current);
    if (!axes_values(request->typed, nccl_product.name))
        axes_add(request->typed, "needs-pythons-nccl", NULL);
    request->is_plain_run = true;
    Subject *subject = subject_new(request, benchmarks, error);
    return subject && check_subject(subject, matrix, error) ? subject : NULL;
}

static bool check_operands(char **words, bool update, const char *current, GError **error)
{
    if (!words[0] || *words[0] == '-' || !words[1] || *words[1] == '-')
        return fail(error, EXIT_BAD_INPUT, "give a matrix and a baseline; see --help");
    if (words[2])
        return fail(error, EXIT_BAD_INPUT, "unexpected argument '%s'; see --help", words[2]);
    if (file_is_same(words[0], words[1]) || text_has(words[1], "(?i)\\.ya?ml$"))
        return fail(error, EXIT_BAD_INPUT, "%s is a matrix, and the baseline is a CSV; see --help",
                    words[1]);
    if (update && g_str_has_suffix(words[1], ".xz"))
        return file_check_replaceable(words[1], error);
    if (!update && !g_file_test(words[1], G_FILE_TEST_EXISTS))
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
    if (fault && is_replaced && text_has(path, "(?i)\\.csv$"))
        say("warning: the baseline cannot be read, and will be replaced: %s", fault->message);
    else if (fault)
        g_propagate_prefixed_error(error, g_steal_pointer(&fault), "this is no baseline: ");
    return baseline;
}

/* Sets `*code` and `*warnings` to the run's. */
static Results *measure(const Subject *subject, ExitCode *code, GStrv *warnings, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!subject_ends_dry(subject, &cause))
        *code = subject_run(subject, warnings, &cause);
    if (cause)
        *code = error_report(cause);
    if (g_file_test(subject->options->output, G_FILE_TEST_EXISTS))
        return results_read(subject->options->output, error);
    return fail_null(error, *code ? *code : EXIT_BAD_INPUT, "nothing was measured");
}

static void add_to_job_summary(const char *markdown)
{
    const char *path = g_getenv("GITHUB_STEP_SUMMARY");
    FILE *file = path && *path ? fopen(path, "ae") : NULL;
    if (path && *path && (!file || (fputs(markdown, file) == EOF) | fclose(file)))
        say("warning: cannot write %s: %s", path, g_strerror(errno));
}

static bool print_report(const GateReport *report, GError **error)
{
    g_autofree char *text = gate_report_write(report, 0);
    return print_text("\n", error) && print_text(text, error);
}

static bool write_reports(const GateReport *report, const char *folder, GError **error)
{
    for (int format = MARKDOWN; format < (int)G_N_ELEMENTS(report_files); format++) {
        g_autofree char *text = gate_report_write(report, format);
        g_autofree char *path = g_build_filename(folder, report_files[format], NULL);
        if (format == MARKDOWN)
            add_to_job_summary(text);
        if (!file_write(path, text, strlen(text), error))
            return false;
    }
    return true;
}

/*
 * Against itself, a file fails only for what was not measured, a leak or a budget. `change` is the
 * report against the old baseline, or NULL.
 */
static bool update_baseline(const char *path, const Results *current, ExitCode code,
                            const GateReport *change, const Rules *rules, GError **error)
{
    g_autoptr(GateReport) alone = gate_compare(current, current, rules, error);
    if (!alone)
        return false;
    gate_report_add_run(alone, NULL, code);
    if (alone->exit_code != EXIT_DONE) {
        g_autofree char *report = gate_report_write(alone, 0);
        say("%s", report);
        return fail(error, code ? code : EXIT_BAD_INPUT,
                    "%s cannot be a baseline, so %s is left as it was", current->source, path);
    }
    if (change)
        print_report(change, NULL); /* it is replaced all the same */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = NULL;
    gsize length = 0;
    g_mkdir_with_parents(folder, 0777);
    return g_file_get_contents(current->source, &text, &length, error) &&
           file_write(path, text, length, error) &&
           print_text(text_format("%s is updated\n", path), error);
}

ExitCode command_gate(GStrv *args, GError **error)
{
    CommandRequest request = command_request_new();
    const char *out = NULL;
    gboolean update = FALSE;
    const GOptionEntry entries[] = {
        SWITCH("update", &update,
               "Accept the results as the baseline, if they would pass against themselves"),
        TEXT_FLAG("out", "DIR", &out,
                  "For " CURRENT_FILE " and the reports (default " DEFAULT_FOLDER ")"),
        LAUNCH_ENTRIES(request.launch),
        {0},
    };
    CommandUsage usage = {
        "MATRIX BASELINE.csv [FLAG...]",
        "Measures a matrix, a benchmark or a recording, and holds that against a baseline.",
        "Each FLAG is as for `ncclmem run`, as in --nccl .venv --machine h100x8.\n"
        "Exit codes: 0 no regression, 1 a regression or a leak, 2 cannot be judged, 3 cannot "
        "measure here, 4 a case failed.",
        entries, &request};
    Rules rules = {0};
    if (!usage_parse_rules(args, usage, RULES_OF_GATE, &rules, error))
        return EXIT_DONE;
    rules.fail_on_leak = true;
    char **words = request.operands;
    const char *folder = out ? out : DEFAULT_FOLDER;
    g_autofree char *path = g_build_filename(folder, CURRENT_FILE, NULL);
    if (!check_operands(words, update, path, error) || !clear_folder(folder, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Results) baseline = read_baseline(words[1], update, error);
    if (*error)
        return EXIT_BAD_INPUT;

    char *matrix[] = {words[0], NULL};
    request.operands = matrix;
    Subject *subject = read_subject(&request, path, error);
    ExitCode code = EXIT_DONE;
    g_auto(GStrv) warnings = NULL;
    g_autoptr(Results) current = subject ? measure(subject, &code, &warnings, error) : NULL;
    if (!current)
        return EXIT_BAD_INPUT;
    rules.keep_labels = !update && may_lose_a_release(subject, current);
    g_autoptr(GateReport) report =
        baseline ? gate_compare(baseline, current, &rules, update ? NULL : error) : NULL;
    if (report)
        gate_report_add_run(report, warnings, code);
    if (update)
        return update_baseline(words[1], current, code, report, &rules, error) ? EXIT_DONE
                                                                               : EXIT_BAD_INPUT;
    bool is_written = report && print_report(report, error) && write_reports(report, folder, error);
    return is_written ? report->exit_code : EXIT_BAD_INPUT;
}
