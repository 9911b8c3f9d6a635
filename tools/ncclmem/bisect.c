/* ncclmem bisect: finds the release that changed something, and with --explain says why. */
#include "commands.h"
#include "usage.h"

#include "base/file.h"
#include "benchmarks.h"
#include "bisect/bisection.h"
#include "config.h"
#include "gate/formats.h"
#include "profile/explain/explanation.h"
#include "tune/tuning.h"

#include <string.h>

/* The command line. */
typedef struct {
    CommandRequest request;
    Rules rules;
    const char *good, *bad, *step, *metric, *results, *report;
    GStrv builds;
    gboolean all, explain;
} Flags;

static bool parse_flags(GStrv *args, Flags *flags, GError **error)
{
    const GOptionEntry entries[] = {
        TEXT_FLAG("good", "VERSION", &flags->good, "One end: 2.18.1, 2.18 or latest (the default)"),
        TEXT_FLAG("bad", "VERSION", &flags->bad, "The other; it is the older to look for a fix"),
        LIST_FLAG("builds", "LIST", &flags->builds,
                  "Search these [LABEL=]PATHs, oldest first, and not the releases"),
        TEXT_FLAG("step", "NAME", &flags->step, "Follow this step (default: the largest finding)"),
        TEXT_FLAG("metric", "NAME", &flags->metric,
                  "Follow gpu, pinned, rss, heap, fds or threads"),
        SWITCH("all", &flags->all, "Measure the whole range, and list every change"),
        TEXT_FLAG("results", "FILE.csv", &flags->results,
                  "Keep the probes here, and measure none that it has"),
        SWITCH("explain", &flags->explain,
               "Then explain the change, and look for a setting that undoes it"),
        TEXT_FLAG("report", "FILE.md", &flags->report,
                  "Write the answer as a Markdown bug report too"),
        LAUNCH_ENTRIES(flags->request.launch),
        {0},
    };
    CommandUsage usage = {
        "WHAT", "Finds the first release, or build, at which WHAT needs more memory or less.",
        WHAT_HELP "Exit codes: 0 a fix or no difference, 1 a regression, 2 bad usage or cannot be "
                  "judged,\n3 cannot measure or fetch here.",
        entries, &flags->request};
    return usage_parse_rules(args, usage, RULES_OF_SEARCH, &flags->rules, error);
}

static bool check_flags(const Flags *flags, const Subject *subject, Focus *focus, GError **error)
{
    const char *axis = subject_product(subject)->name;
    Metric metric = METRIC_GPU;
    if (subject_given(subject, axis))
        return fail(error, EXIT_BAD_INPUT,
                    "the search chooses --%s; use --good and --bad, or --builds", axis);
    if (flags->metric && !parse_metric(flags->metric, &metric, error))
        return fail_in(error, "--metric: ");
    focus->metric = flags->metric ? (int)metric : ANY;
    if (flags->metric && focus->rules->ignored[metric])
        return fail(error, EXIT_BAD_INPUT, "--metric %s is ignored, so it could never differ",
                    flags->metric);
    if (flags->report && !g_str_has_suffix(flags->report, ".md"))
        return fail(error, EXIT_BAD_INPUT, "--report: the name must end in .md");
    /* Results that exist may be read-only, as long as they have every probe. */
    return (!flags->explain || tuning_check(subject, error)) &&
           usage_check_output("report", flags->report, error) &&
           ((flags->results && g_file_test(flags->results, G_FILE_TEST_IS_REGULAR)) ||
            usage_check_output("results", flags->results, error));
}

static const Explanation *find_explanation(const Explanations *all, const CaseResult *item)
{
    FOR_EACH (const Explanation, each, all) {
        if (g_str_equal(each->label, item->label) && case_key_equal(&each->key, &item->key))
            return each;
    }
    return NULL;
}

static bool explain(const Bisection *bisection, GString *out, GError **error)
{
    const History *history = bisection->history;
    const Finding *finding = &bisection->headline;
    g_string_append_c(out, '\n');
    if (finding->kind == FINDING_LEAK)
        leak_write_steps(finding, out);
    if (finding->kind == FINDING_LEAK && finding->metric != METRIC_GPU &&
        finding->metric != METRIC_HOST_PINNED) {
        g_string_append(
            out, "No function can be named, as the recorder sees only the CUDA driver's memory.\n");
        return true;
    }
    Subject subject = history_subject(history, history_at(history, bisection->range.last_old),
                                      history_at(history, bisection->range.first_new));
    subject.variation.only = finding->after;
    g_autoptr(Explanations) all = explanations_new();
    if (!subject_fetch(&subject, error) || !subject_explain(&subject, all, &(ExitCode){0}, error))
        return false;
    const Explanation *before = find_explanation(all, finding->before);
    const Explanation *after = find_explanation(all, finding->after);
    if (!before || !after)
        return fail(error, EXIT_CANNOT_MEASURE,
                    "this machine does not run the case as it was recorded");
    explanation_write_difference(before, after, out);
    explanation_write_notes(before, out);
    explanation_write_notes(after, out);
    return true;
}

/* On the end that has the problem, since that is the library which its user runs. */
static bool tune(const Bisection *bisection, GString *out, GError **error)
{
    const History *history = bisection->history;
    const Finding *finding = &bisection->headline;
    g_string_append_c(out, '\n');
    const Cell *failure =
        (finding_is_regression(finding) ? finding->after : finding->before)->failure;
    if (finding->kind == FINDING_TROUBLE && (!failure || failure->status != STATUS_OOM)) {
        g_string_append(out, "No setting was tried, as the trouble is not a lack of memory.\n");
        return true;
    }
    if (finding->kind == FINDING_LEAK && finding->metric != METRIC_GPU) {
        g_string_append(out, "No setting was tried, as a leak on the host hardly moves a peak.\n");
        return true;
    }
    Range range =
        bisection->followed ? (Range){0, (int)history->candidates->len - 1} : bisection->range;
    const Candidate *worse =
        history_at(history, finding_is_regression(finding) ? range.first_new : range.last_old);
    Subject subject = history_subject(history, worse, NULL);
    subject.variation.only = finding->after;
    Settings *settings = settings_load(NULL, error);
    if (!settings || !subject_fetch(&subject, error))
        return false;
    const Finding *whole = bisection->followed ? bisection->followed : finding;
    bool is_amount = whole->kind == FINDING_GROWTH || whole->kind == FINDING_LEVEL;
    TuningAim aim = {.most_slowdown = DEFAULT_MOST_SLOWDOWN,
                     .key = &finding->after->key,
                     .as_it_is = subject.options->jobs == 1 ? worse->measured : NULL,
                     .undo = is_amount && whole->metric == METRIC_GPU ? whole : NULL};
    Tuning *tuning = tuning_run(&subject, settings, aim, error);
    if (tuning)
        tuning_write(tuning, out);
    return tuning != NULL;
}

/* In a fence that is longer than any run of backticks in the text, so that nothing can end it. */
static void write_block(const char *heading, const char *language, const char *text, GString *out)
{
    size_t longest = 2;
    for (const char *c = text; *c; c++)
        longest = MAX(longest, strspn(c, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1));
    if (*valid)
        g_string_append_printf(out, "\n%s\n\n%s%s\n%s\n%s\n", heading, fence, language, valid,
                               fence);
}

/* What was found before an error is printed and reported all the same. */
static void answer(const Flags *flags, const char *command, const Bisection *bisection,
                   GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    answer_write(bisection, text);
    if (flags->explain && bisection->boundaries->len && explain(bisection, text, error))
        tune(bisection, text, error);
    print_text(text->str, *error ? NULL : error);
    if (!flags->report)
        return;
    g_autoptr(GString) report = g_string_new(NULL);
    g_autofree char *headline = g_strndup(text->str, strcspn(text->str, "\n"));
    markdown_write("# ", headline, "\n", report);
    g_string_append(report, "\nMeasured with ncclmem " NCCLMEM_VERSION ".\n");
    write_block("## To reproduce", "sh", command, report);
    const Matrix *matrix = bisection->history->subject->options->matrix;
    g_autofree char *yaml = NULL;
    if (matrix && g_file_get_contents(matrix->document->path, &yaml, NULL, NULL))
        write_block("The matrix is:", "yaml", yaml, report);
    write_block("## The answer", "text", text->str, report);
    file_write(flags->report, report->str, report->len, *error ? NULL : error);
}

ExitCode command_bisect(GStrv *args, GError **error)
{
    Flags flags = {.request = command_request_new()};
    const char *command = text_format("ncclmem %s", launch_quote(*args));
    if (!parse_flags(args, &flags, error))
        return EXIT_DONE;
    flags.rules.judges_peak = false; /* a search follows steps */
    Focus focus = {&flags.rules, flags.step, ANY};
    Subject *subject = subject_new(&flags.request, benchmarks, error);
    if (!subject || subject_ends_dry(subject, error) ||
        !check_flags(&flags, subject, &focus, error))
        return EXIT_DONE;
    Ends ends = {flags.good,
                 flags.bad,
                 (const char *const *)flags.builds,
                 {subject_product(subject), subject->options->cuda},
                 &flags.request.launch.offline};
    History *history = history_open(subject, &ends, flags.results, error);
    Bisection *bisection = history ? bisection_run(history, &focus, flags.all, error) : NULL;
    if (!bisection)
        return EXIT_BAD_INPUT;
    answer(&flags, command, bisection, error);
    return bisection_found_regression(bisection) ? EXIT_REGRESSION : EXIT_DONE;
}
