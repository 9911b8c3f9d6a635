/* ncclmem report: results as one HTML page, and its charts as SVG files. */
#include "commands.h"
#include "usage.h"

#include "base/file.h"
#include "benchmarks.h"
#include "report/page.h"
#include "results/csv/reader.h"
#include "saved.h"

#include <errno.h>
#include <string.h>

/* The command line. */
typedef struct {
    const char *output, *svg, *baseline;
    const Rules *rules;
    char **operands;
} Flags;

static bool is_read_from(const char *input, const char *path)
{
    return input && file_is_same(g_str_equal(input, "-") ? "/dev/stdin" : input, path);
}

static bool check_not_input(const Flags *flags, const char *path, GError **error)
{
    bool is_input = is_read_from(flags->baseline, path);
    for (char **rules = flags->rules->files; rules && *rules; rules++)
        is_input |= is_read_from(*rules, path);
    for (char **operand = flags->operands; *operand; operand++)
        is_input |= is_read_from(*operand, path);
    return !is_input ||
           fail(error, EXIT_BAD_INPUT, "%s is an input, and would be overwritten", path);
}

static bool check_flags(const Flags *flags, GError **error)
{
    if (!*flags->operands)
        return fail(error, EXIT_BAD_INPUT, "give at least one result file; see --help");
    if (!flags->output && !flags->svg)
        return fail(error, EXIT_BAD_INPUT, "say where to write: -o PAGE.html, --svg DIR, or both");
    if (!flags->baseline && flags->rules->is_given)
        return fail(error, EXIT_BAD_INPUT, "the gate's rules, --from and --to need --baseline");
    if (!flags->output || g_str_equal(flags->output, "-"))
        return true;
    if (!check_not_input(flags, flags->output, error))
        return false;
    /* The shell makes this of `-o *.csv`, whose first file is then no input. */
    if (text_has(flags->output, "(?i)\\.(csv|json|rec|xz|partial[.0-9]*)$"))
        return fail(error, EXIT_BAD_INPUT,
                    "-o %s has the name of a result file; the page is HTML, such as report.html",
                    flags->output);
    return true;
}

static bool write_charts(const Flags *flags, const GPtrArray *charts, GError **error)
{
    if (!charts->len)
        return fail(error, EXIT_BAD_INPUT, "--svg: these files give no chart");
    if (g_mkdir_with_parents(flags->svg, 0777) != 0)
        return fail(error, EXIT_BAD_INPUT, "cannot make the folder %s: %s", flags->svg,
                    g_strerror(errno));
    FOR_EACH (const Chart, chart, charts) {
        g_autofree char *path =
            g_build_filename(flags->svg, text_format("%s.svg", chart->name), NULL);
        g_autofree char *text = chart_file(chart);
        if (!check_not_input(flags, path, error) || !file_write(path, text, strlen(text), error))
            return false;
    }
    say("%u chart%s in %s", charts->len, plural(charts->len), flags->svg);
    return true;
}

static bool write_page(const Flags *flags, const PageInput *input, GError **error)
{
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    g_autofree char *html = page_html(input, charts);
    if (g_strcmp0(flags->output, "-") == 0)
        print_text(html, error);
    else if (flags->output)
        file_write(flags->output, html, strlen(html), error);
    if (*error || (flags->svg && !write_charts(flags, charts, error)))
        return false;
    if (input->gate)
        say("%s", input->gate->conclusion);
    return true;
}

/* The gate sees all files as one run, which did not finish if any of them did not. */
static GateReport *judge(const GPtrArray *files, const Results *baseline, const Rules *rules,
                         GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_autoptr(GString) sources = g_string_new(NULL);
    const char *partial = NULL;
    for (guint i = 0; i < files->len; i++) {
        const Results *file = files->pdata[i];
        g_ptr_array_extend(cases, file->cases, NULL, NULL);
        g_string_append_printf(sources, "%s%s", i ? " + " : "", file->source);
        partial = results_are_partial(file) ? file->source : partial;
    }
    Results all = {.source = (char *)(partial ? partial : sources->str), .cases = cases};
    return gate_compare(baseline, &all, rules, error);
}

static bool report(const Flags *flags, GError **error)
{
    Saved saved = {0};
    if (!saved_read(flags->operands, &saved, error))
        return false;
    g_autoptr(Recording) job = NULL;
    JobComparison *comparison = NULL;
    g_autoptr(Results) baseline = NULL;
    g_autoptr(GateReport) gate = NULL;
    if (flags->baseline && is_recording(flags->baseline)) {
        if (saved.recordings->len != 1 || saved.files->len)
            return fail(error, EXIT_BAD_INPUT,
                        "--baseline is a recording, so give one recording and no result file");
        job = recording_read(flags->baseline, error);
        if (job)
            comparison = job_comparison_new(job, saved.recordings->pdata[0], flags->rules, error);
        gate = comparison ? job_comparison_report(comparison) : NULL;
    } else if (flags->baseline) {
        if (!saved.files->len)
            return fail(error, EXIT_BAD_INPUT, "there are no results to hold against --baseline");
        baseline = results_read(flags->baseline, error);
        gate = baseline ? judge(saved.files, baseline, flags->rules, error) : NULL;
    } else if (!saved.files->len && !saved.explanations->len && !saved.recordings->len) {
        return fail(error, EXIT_BAD_INPUT, "there are no results to draw");
    }
    PageInput input = {saved.files,      saved.explanations,
                       saved.recordings, benchmarks_write_tables,
                       flags->baseline,  gate};
    return !*error && write_page(flags, &input, error);
}

ExitCode command_report(GStrv *args, GError **error)
{
    Rules rules = {0};
    Flags flags = {.rules = &rules};
    const GOptionEntry entries[] = {
        OUTPUT_FLAG("FILE", &flags.output, "Write the page here; - is stdout"),
        TEXT_FLAG("svg", "DIR", &flags.svg, "Write each chart as a file in here"),
        TEXT_FLAG("baseline", "FILE", &flags.baseline,
                  "Add the gate's verdict against these results, or this recording"),
        {0},
    };
    CommandUsage usage = {"RESULTS.csv... [EXPLANATION.json...] [RECORDING...]",
                          "Draws results as one HTML page that works offline.",
                          "Exit codes: 0 written, whatever the gate's verdict; 2 bad input.",
                          entries, false};
    if (!usage_parse_rules(args, usage, RULES_OF_REPORT, &rules, error))
        return EXIT_DONE;
    flags.operands = *args + 1;
    return check_flags(&flags, error) && report(&flags, error) ? EXIT_DONE : EXIT_BAD_INPUT;
}
