/* The gate's verdict, in the words of `ncclmem compare`. */
#include "gate/formats.h"
#include "report/peaks.h"
#include "report/sections.h"

/* The gravest come first, and only so many are unfolded and drawn. */
#define MOST_DRAWN 3

static const Tone verdict_tones[VERDICTS] = {[VERDICT_PASS] = TONE_GOOD,
                                             [VERDICT_SKIPPED] = TONE_WARNING,
                                             [VERDICT_UNJUDGED] = TONE_WARNING,
                                             [VERDICT_STALE] = TONE_WARNING,
                                             [VERDICT_REGRESSED] = TONE_BAD};

/* A lower peak is drawn in green, which would gainsay a case that fails at an earlier step. */
static bool chart_bears_out(const Judgement *judgement)
{
    return judgement->changes->len &&
           g_array_index(judgement->changes, Change, 0).metric == METRIC_GPU &&
           (judgement->verdict != VERDICT_REGRESSED ||
            judgement->now.peak_bytes >= judgement->before.peak_bytes);
}

static void add_chart(Page *page, const Judgement *judgement)
{
    g_autoptr(GPtrArray) pair = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const CaseResult *const sides[] = {judgement->baseline, judgement->current};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        g_ptr_array_add(pair, entry_new(sides[i], ""));
        g_ptr_array_add(names, g_strconcat(i ? "now " : "baseline ", sides[i]->label, NULL));
    }
    g_autofree char *kind = g_strconcat("gate ", judgement->current->label, NULL);
    Chart *chart = entries_chart(pair, kind, "Peak GPU memory against the baseline", PEAK_LEGEND);
    peaks_add_bars(chart, pair, names);
    peaks_mark_jumps(chart);
    page_chart(page, chart);
}

static void add_findings(Page *page, const Findings *findings, bool is_open)
{
    g_autofree char *title = findings_title(findings);
    page_open_box(page, verdict_tones[findings->verdict], verdict_word(findings->verdict), title,
                  is_open);
    if (findings->headline)
        put(page->body, "<p><strong>%s</strong></p>\n", findings->headline);
    page_list(page, (char **)findings->lines->pdata, findings->lines->len);
    if (findings->table) {
        g_autofree char *table = g_strjoinv("\n", findings->table);
        put(page->body, "<div class=\"scroll\"><pre>%s</pre></div>\n", table);
    }
    if (is_open && findings->judgement && chart_bears_out(findings->judgement))
        add_chart(page, findings->judgement);
    if (findings->asides->len) {
        put(page->body, "<details class=\"more\"><summary>" ASIDES_TITLE "</summary>\n");
        page_list(page, (char **)findings->asides->pdata, findings->asides->len);
        put(page->body, "</details>\n");
    }
    put(page->body, "</details>\n");
}

void section_gate(Page *page)
{
    const GateReport *report = page->input.gate;
    if (!report)
        return;
    g_autofree char *file = g_path_get_basename(page->input.baseline);
    g_autofree char *against = g_strconcat("against ", file, NULL);
    page_tile(page, "gate", verdict_tones[report->verdict], "The gate", report->word, against);
    page_heading(page, "gate", "The gate", report->conclusion);

    guint passed = report->counts[VERDICT_PASS];
    guint first_pass = report->items->len - passed;
    for (guint i = 0; i < first_pass; i++)
        add_findings(page, gate_report_item(report, i), i < MOST_DRAWN);
    page_list(page, (char **)report->notes->pdata, report->notes->len);
    if (!passed)
        return;
    put(page->body, "<details class=\"more\"><summary>%u %s%s passed</summary>\n", passed,
        report->noun, plural(passed));
    for (guint i = first_pass; i < report->items->len; i++)
        add_findings(page, gate_report_item(report, i), false);
    put(page->body, "</details>\n");
}
