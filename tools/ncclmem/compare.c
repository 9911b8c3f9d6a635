/* ncclmem compare: the gate. */
#include "commands.h"
#include "usage.h"

#include "gate/formats.h"
#include "results/csv/reader.h"

static bool check_operands(char **files, const Rules *rules, GError **error)
{
    guint count = g_strv_length(files);
    bool has_budget = false;
    FOR_EACH_IN (const Rule, rule, rules->list)
        has_budget |= rule->kind == RULE_BUDGET;
    if (count != 2 && (count != 1 || (rules->from ? !rules->to : !has_budget)))
        return fail(
            error, EXIT_BAD_INPUT,
            "give BASELINE.csv CURRENT.csv, or one file with --from and --to, or with a budget");
    if (count == 1 && rules->from && g_str_equal(rules->from, rules->to))
        return fail(error, EXIT_BAD_INPUT,
                    "--from and --to are both '%s', which would compare rows with themselves",
                    rules->to);
    return true;
}

static ExitCode print_report(const GateReport *report, int format, GError **error)
{
    g_autofree char *text = gate_report_write(report, format);
    print_text(text, error);
    return report->exit_code;
}

static ExitCode compare_files(char **files, const Rules *rules, int format, GError **error)
{
    g_autoptr(Results) first = files[1] ? NULL : results_read(files[0], error);
    g_autoptr(Results) second = NULL;
    if (files[1])
        results_read_pair(files, &first, &second, error);
    if (*error)
        return EXIT_BAD_INPUT;
    g_autoptr(GateReport) report =
        gate_compare(second || rules->from ? first : NULL, second ? second : first, rules, error);
    return report ? print_report(report, format, error) : EXIT_BAD_INPUT;
}

static ExitCode compare_jobs(char **paths, const Rules *rules, int format, GError **error)
{
    if (g_strv_length(paths) != 2 || !is_recording(paths[0]) || !is_recording(paths[1]))
        return fail(
            error, EXIT_BAD_INPUT,
            "a recording is compared with another: give two folders that `ncclmem record` wrote");
    g_autoptr(Recording) before = recording_read(paths[0], error);
    g_autoptr(Recording) after = before ? recording_read(paths[1], error) : NULL;
    JobComparison *comparison = after ? job_comparison_new(before, after, rules, error) : NULL;
    g_autoptr(GateReport) report = comparison ? job_comparison_report(comparison) : NULL;
    return report ? print_report(report, format, error) : EXIT_BAD_INPUT;
}

ExitCode command_compare(GStrv *args, GError **error)
{
    const char *format_name = NULL;
    const GOptionEntry entries[] = {
        TEXT_FLAG("format", "FORMAT", &format_name, "text (default), markdown, junit or json"),
        {0},
    };
    CommandUsage usage = {
        "BASELINE CURRENT",
        "Holds a result file or a recorded job against a baseline. One result file is enough "
        "with --from and --to, or with budgets.",
        "Exit codes: 0 no regression, 1 a regression, 2 bad input or cannot be judged.", entries,
        false};
    Rules rules = {0};
    if (!usage_parse_rules(args, usage, RULES_OF_COMPARE, &rules, error))
        return EXIT_DONE;
    int format = 0;
    if (format_name && !parse_choice(format_name, compare_formats, &format, error))
        return fail_in(error, "--format: ");
    for (char **path = *args + 1; *path; path++) {
        if (is_recording(*path))
            return compare_jobs(*args + 1, &rules, format, error);
    }
    if (!check_operands(*args + 1, &rules, error))
        return EXIT_BAD_INPUT;
    return compare_files(*args + 1, &rules, format, error);
}
