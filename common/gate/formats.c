#include "gate/formats.h"

#include "base/xml.h"

#include <string.h>

GateReport *gate_report_new(Verdict verdict, const char *noun)
{
    GateReport *report =
        NEW(GateReport, .noun = noun, .items = g_array_new(FALSE, FALSE, sizeof(Findings)),
            .notes = owning_array_new());
    g_array_set_clear_func(report->items, (GDestroyNotify)findings_clear);
    gate_report_set_verdict(report, verdict);
    return report;
}

void gate_report_free(GateReport *report)
{
    g_array_unref(report->items);
    g_ptr_array_unref(report->notes);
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

/* All of them, for a format that cannot fold. */
static GPtrArray *findings_as_lines(const Findings *findings)
{
    GPtrArray *lines = owning_array_new();
    if (findings->headline)
        lines_add(lines, "%s", findings->headline);
    FOR_EACH (const char, text, findings->lines)
        lines_add(lines, "%s", text);
    for (char **row = findings->table; row && *row; row++)
        lines_add(lines, "  %s", *row);
    for (guint i = 0; i < findings->asides->len; i++)
        lines_add(lines, "%s%s", i ? "      " : "also: ", (char *)findings->asides->pdata[i]);
    return lines;
}

static void write_text(const GateReport *report, GString *out)
{
    FOR_EACH_IN (const Findings, findings, report->items) {
        g_autoptr(GPtrArray) lines = findings_as_lines(findings);
        g_string_append_printf(out, "%s  %s\n", verdict_word(findings->verdict),
                               findings_title(findings));
        for (guint j = 0; j < lines->len; j++)
            g_string_append_printf(out, "  %s\n%s", (const char *)lines->pdata[j],
                                   j + 1 == lines->len ? "\n" : "");
    }
    FOR_EACH (const char, text, report->notes)
        g_string_append_printf(out, "%s\n", text);
    g_string_append_printf(out, "%s\n", report->conclusion);
}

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

static void write_list_item(const Findings *findings, GString *out)
{
    markdown_write("- **", verdict_word(findings->verdict), "** ", out);
    markdown_write("", findings_title(findings), "\n", out);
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

/* For a job summary or a pull request. */
static void write_markdown(const GateReport *report, GString *out)
{
    markdown_write("## NCCL memory\n\n**", report->conclusion, "**\n\n", out);
    guint first_pass = report->items->len - report->counts[VERDICT_PASS];
    for (guint i = 0; i < first_pass; i++)
        write_list_item(gate_report_item(report, i), out);
    for (guint i = 0; i < report->notes->len; i++)
        markdown_write("\n", report->notes->pdata[i], "\n", out);
    if (!report->counts[VERDICT_PASS])
        return;
    g_string_append_printf(out, "\n<details><summary>%c%ss that passed</summary>\n\n",
                           g_ascii_toupper(*report->noun), report->noun + 1);
    for (guint i = first_pass; i < report->items->len; i++)
        write_list_item(gate_report_item(report, i), out);
    g_string_append(out, "\n</details>\n");
}

/* As markdown_write(), for XML. */
static void xml_write(const char *before, const char *text, const char *after, GString *out)
{
    g_autofree char *plain = g_utf8_make_valid(text, -1);
    for (char *c = plain; *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    g_string_append(out, before);
    put(out, "%s", plain);
    g_string_append(out, after);
}

static const char *const junit_elements[VERDICTS] = {[VERDICT_PASS] = "system-out",
                                                     [VERDICT_SKIPPED] = "skipped",
                                                     [VERDICT_UNJUDGED] = "error",
                                                     [VERDICT_STALE] = "failure",
                                                     [VERDICT_REGRESSED] = "failure"};

/* `message` is for any verdict but a pass. */
static void write_testcase(const char *group, const char *name, Verdict verdict,
                           const GPtrArray *lines, const char *message, GString *out)
{
    xml_write("<testcase classname=\"ncclmem.", group, "\"", out);
    xml_write(" name=\"", name, "\">\n<", out);
    g_string_append(out, junit_elements[verdict]);
    if (verdict != VERDICT_PASS)
        xml_write(" message=\"", message, "\"", out);
    g_string_append_c(out, '>');
    for (guint i = 0; i < lines->len; i++)
        xml_write("", lines->pdata[i], "\n", out);
    g_string_append_printf(out, "</%s>\n</testcase>\n", junit_elements[verdict]);
}

/* A test per case or owner, and one for the files as a whole. */
static void write_junit(const GateReport *report, GString *out)
{
    const int *counts = report->counts;
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"ncclmem\" tests=\"%u\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n",
        report->items->len + 1, counts[VERDICT_REGRESSED] + counts[VERDICT_STALE],
        counts[VERDICT_UNJUDGED] + (report->verdict_on_files == VERDICT_UNJUDGED),
        counts[VERDICT_SKIPPED]);
    FOR_EACH_IN (const Findings, findings, report->items) {
        g_autoptr(GPtrArray) lines = findings_as_lines(findings);
        const char *first = findings->lines->len ? findings->lines->pdata[0] : "";
        const char *message = findings->gist ? text_format("%s; %s", findings->gist, first) : first;
        write_testcase(findings->group, findings->name, findings->verdict, lines, message, out);
    }
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_ptr_array_extend(lines, report->notes, NULL, NULL);
    g_ptr_array_add(lines, (char *)report->conclusion);
    write_testcase("gate", "the files can be compared", report->verdict_on_files, lines,
                   lines->pdata[0], out);
    g_string_append(out, "</testsuite>\n</testsuites>\n");
}

const char *const compare_formats[] = {"text", "markdown", "junit", "json", NULL};

char *gate_report_write(const GateReport *report, int format)
{
    static void (*const writers[])(const GateReport *, GString *) = {
        write_text, write_markdown, write_junit, gate_report_write_json};
    GString *out = g_string_new(NULL);
    writers[format](report, out);
    return g_string_free(out, FALSE);
}
