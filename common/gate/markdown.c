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

static void write_findings(const Findings *findings, GString *out)
{
    g_autofree char *title = findings_title(findings);
    markdown_write("- **", verdict_word(findings->verdict), "** ", out);
    markdown_write("", title, "\n", out);
    if (findings->headline)
        markdown_write("  - **", findings->headline, "**\n", out);
    for (guint i = 0; i < findings->lines->len; i++)
        markdown_write("  - ", findings->lines->pdata[i], "\n", out);
    /* An indented block, unlike a fenced one, cannot be ended by what is in it. */
    for (char **row = findings->table; row && *row; row++)
        g_string_append_printf(out, "%s        %s\n", row == findings->table ? "\n" : "", *row);
    if (!findings->asides->len)
        return;
    g_string_append(out, "\n  <details><summary>" ASIDES_TITLE "</summary>\n\n");
    for (guint i = 0; i < findings->asides->len; i++)
        markdown_write("  - ", findings->asides->pdata[i], "\n", out);
    g_string_append(out, "\n  </details>\n\n");
}

void gate_report_write_markdown(const GateReport *report, GString *out)
{
    markdown_write("## NCCL memory\n\n**", report->conclusion, "**\n\n", out);
    guint first_pass = report->items->len - report->counts[VERDICT_PASS];
    for (guint i = 0; i < first_pass; i++)
        write_findings(gate_report_item(report, i), out);
    for (guint i = 0; i < report->notes->len; i++)
        markdown_write("\n", report->notes->pdata[i], "\n", out);
    if (!report->counts[VERDICT_PASS])
        return;
    g_string_append_printf(out, "\n<details><summary>%c%ss that passed</summary>\n\n",
                           g_ascii_toupper(*report->noun), report->noun + 1);
    for (guint i = first_pass; i < report->items->len; i++)
        write_findings(gate_report_item(report, i), out);
    g_string_append(out, "\n</details>\n");
}
