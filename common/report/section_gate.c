/* The gate's verdict, in the words of `ncclmem compare`. */
#include "report/sections.h"

/* The gravest come first, and only so many are unfolded. */
#define MOST_UNFOLDED 3

static const Tone verdict_tones[VERDICTS] = {[VERDICT_PASS] = TONE_GOOD,
                                             [VERDICT_SKIPPED] = TONE_WARNING,
                                             [VERDICT_UNJUDGED] = TONE_WARNING,
                                             [VERDICT_STALE] = TONE_WARNING,
                                             [VERDICT_REGRESSED] = TONE_BAD};

static void add_findings(Page *page, const Findings *findings, bool is_open)
{
    page_open_box(page, verdict_tones[findings->verdict], verdict_word(findings->verdict),
                  findings_title(findings), is_open);
    if (findings->headline)
        put(page->body, "<p><strong>%s</strong></p>\n", findings->headline);
    page_list(page, (char **)findings->lines->pdata, findings->lines->len);
    if (findings->table) {
        g_autofree char *table = g_strjoinv("\n", findings->table);
        put(page->body, "<div class=\"scroll\"><pre>%s</pre></div>\n", table);
    }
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
    const char *against = text_format("against %s", file);
    page_tile(page, "gate", verdict_tones[report->verdict], "The gate", report->word, against);
    page_heading(page, "gate", "The gate", report->conclusion);

    guint passed = report->counts[VERDICT_PASS];
    guint first_pass = report->items->len - passed;
    for (guint i = 0; i < first_pass; i++)
        add_findings(page, gate_report_item(report, i), i < MOST_UNFOLDED);
    page_list(page, (char **)report->notes->pdata, report->notes->len);
    if (!passed)
        return;
    put(page->body, "<details class=\"more\"><summary>%u %s%s passed</summary>\n", passed,
        report->noun, plural(passed));
    for (guint i = first_pass; i < report->items->len; i++)
        add_findings(page, gate_report_item(report, i), false);
    put(page->body, "</details>\n");
}
