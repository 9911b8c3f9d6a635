#include "gate/formats.h"

GateReport *gate_report_new(Verdict verdict, const char *noun)
{
    GateReport *report = g_new(GateReport, 1);
    *report = (GateReport){.noun = noun,
                           .items = g_array_new(FALSE, FALSE, sizeof(Findings)),
                           .notes = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(report->items, (GDestroyNotify)findings_clear);
    gate_report_set_verdict(report, verdict);
    return report;
}

void gate_report_free(GateReport *report)
{
    if (!report)
        return;
    g_array_unref(report->items);
    g_ptr_array_unref(report->notes);
    g_free(report->conclusion);
    g_free(report);
}

void gate_report_set_verdict(GateReport *report, Verdict verdict)
{
    static const ExitCode codes[VERDICTS] = {[VERDICT_UNJUDGED] = EXIT_BAD_INPUT,
                                             [VERDICT_STALE] = EXIT_REGRESSION,
                                             [VERDICT_REGRESSED] = EXIT_REGRESSION};
    report->verdict = verdict;
    report->exit_code = codes[verdict];
    report->word = verdict == VERDICT_PASS ? "PASS" : verdict_word(verdict);
}

void gate_report_add(GateReport *report, Findings findings)
{
    g_array_append_val(report->items, findings);
    report->counts[findings.verdict]++;
}

static void write_text(const GateReport *report, GString *out)
{
    for (guint i = 0; i < report->items->len; i++) {
        const Findings *findings = gate_report_item(report, i);
        g_autofree char *title = findings_title(findings);
        g_autoptr(GPtrArray) lines = findings_as_lines(findings);
        g_string_append_printf(out, "%s  %s\n", verdict_word(findings->verdict), title);
        for (guint j = 0; j < lines->len; j++)
            g_string_append_printf(out, "  %s\n%s", (const char *)lines->pdata[j],
                                   j + 1 == lines->len ? "\n" : "");
    }
    for (guint i = 0; i < report->notes->len; i++)
        g_string_append_printf(out, "%s\n", (const char *)report->notes->pdata[i]);
    g_string_append_printf(out, "%s\n", report->conclusion);
}

const char *const compare_formats[] = {"text", "markdown", "junit", "json", NULL};

char *gate_report_write(const GateReport *report, int format)
{
    static void (*const writers[])(const GateReport *, GString *) = {
        write_text, gate_report_write_markdown, gate_report_write_junit, gate_report_write_json};
    GString *out = g_string_new(NULL);
    writers[format](report, out);
    return g_string_free(out, FALSE);
}
