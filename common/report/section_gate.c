/* The gate's verdict, in the words of `ncclmem compare`. */
#include "report/sections.h"

/* The gravest come first, and only so many are unfolded. */
#define MOST_UNFOLDED 3

static const Tone verdict_tones[VERDICTS] = {[VERDICT_PASS] = TONE_GOOD,
                                             [VERDICT_SKIPPED] = TONE_WARNING,
                                             [VERDICT_UNJUDGED] = TONE_WARNING,
                                             [VERDICT_STALE] = TONE_WARNING,
                                             [VERDICT_REGRESSED] = TONE_BAD};

void section_gate(Page *page)
{
    const GateReport *report = page->input.gate;
    if (!report)
        return;
    page_heading(page, "gate", verdict_tones[report->verdict],
                 text_format("The gate: %s", report->word),
                 text_format("Against %s. %s", page->input.baseline, report->conclusion));
    page_list(page, report->notes);
    for (guint i = 0; i < report->items->len; i++) {
        const Findings *findings = gate_report_item(report, i);
        page_open_box(page, verdict_tones[findings->verdict], verdict_word(findings->verdict),
                      findings_title(findings),
                      i < MOST_UNFOLDED && findings->verdict != VERDICT_PASS);
        if (findings->headline)
            put(page->body, "<p><strong>%s</strong></p>\n", findings->headline);
        page_list(page, findings->lines);
        g_autofree char *table = findings->table ? g_strjoinv("\n", findings->table) : NULL;
        if (table)
            page_text(page, table);
        if (findings->asides->len)
            put(page->body, "<p>" ASIDES_TITLE ":</p>\n");
        page_list(page, findings->asides);
        put(page->body, "</details>\n");
    }
}
