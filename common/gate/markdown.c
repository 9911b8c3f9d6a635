/* The report for a job summary or a pull request. */
#include "gate/formats.h"

#include <string.h>

void markdown_write(const char *before, const char *text, const char *after, GString *out)
{
    g_string_append(out, before);
    for (const char *c = text; *c; c++) {
        if (strchr("\\`*_[]<>&|~#!@$", *c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, g_ascii_iscntrl(*c) ? ' ' : *c);
    }
    g_string_append(out, after);
}

static void write_judgement(const Judgement *judgement, GString *out)
{
    g_auto(Findings) findings = judgement_findings(judgement);
    g_autofree char *title = findings_title(judgement, &findings);
    markdown_write("- **", verdict_word(judgement->verdict), "** ", out);
    markdown_write("", title, "\n", out);
    if (findings.headline)
        markdown_write("  - **", findings.headline, "**\n", out);
    for (guint i = 0; i < findings.lines->len; i++)
        markdown_write("  - ", findings.lines->pdata[i], "\n", out);
    if (!findings.asides->len)
        return;
    g_string_append(out, "\n  <details><summary>" ASIDES_TITLE "</summary>\n\n");
    for (guint i = 0; i < findings.asides->len; i++)
        markdown_write("  - ", findings.asides->pdata[i], "\n", out);
    g_string_append(out, "\n  </details>\n\n");
}

void comparison_write_markdown(const Comparison *comparison, GString *out)
{
    g_autofree char *conclusion = comparison_conclusion(comparison);
    markdown_write("## NCCL memory\n\n**", conclusion, "**\n\n", out);
    g_autoptr(GPtrArray) remarks = comparison_notes(comparison);
    for (guint i = 0; i < remarks->len; i++)
        markdown_write("", remarks->pdata[i], "\n\n", out);

    /* The gravest come first, so those that passed are all at the end. */
    bool folded = false;
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i];
        if (judgement->verdict == VERDICT_PASS && !folded)
            g_string_append(out, "\n<details><summary>Cases that passed</summary>\n\n");
        folded |= judgement->verdict == VERDICT_PASS;
        write_judgement(judgement, out);
    }
    if (folded)
        g_string_append(out, "\n</details>\n");
}
