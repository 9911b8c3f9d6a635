/* The report as JUnit XML: a test per case or owner, and one for the files as a whole. */
#include "gate/formats.h"

#include "base/xml.h"

static const char *const elements[VERDICTS] = {[VERDICT_PASS] = "system-out",
                                               [VERDICT_SKIPPED] = "skipped",
                                               [VERDICT_UNJUDGED] = "error",
                                               [VERDICT_STALE] = "failure",
                                               [VERDICT_REGRESSED] = "failure"};

/* `message` is for any verdict but a pass. */
static void write_test(const char *group, const char *name, Verdict verdict, const GPtrArray *lines,
                       const char *message, GString *out)
{
    put(out, "<testcase classname=\"ncclmem.%s\" name=\"%s\">\n", group, name);
    if (verdict == VERDICT_PASS)
        g_string_append_printf(out, "<%s>", elements[verdict]);
    else
        put(out, "<%s message=\"%s\">", elements[verdict], message);
    for (guint i = 0; i < lines->len; i++)
        put(out, "%s\n", (const char *)lines->pdata[i]);
    g_string_append_printf(out, "</%s>\n</testcase>\n", elements[verdict]);
}

void gate_report_write_junit(const GateReport *report, GString *out)
{
    const int *counts = report->counts;
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"ncclmem\" tests=\"%u\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n",
        report->items->len + 1, counts[VERDICT_REGRESSED] + counts[VERDICT_STALE],
        counts[VERDICT_UNJUDGED] + (report->verdict_on_files == VERDICT_UNJUDGED),
        counts[VERDICT_SKIPPED]);
    for (guint i = 0; i < report->items->len; i++) {
        const Findings *findings = gate_report_item(report, i);
        g_autoptr(GPtrArray) lines = findings_as_lines(findings);
        const char *first = findings->lines->len ? findings->lines->pdata[0] : "";
        g_autofree char *message =
            findings->gist ? g_strconcat(findings->gist, "; ", first, NULL) : g_strdup(first);
        write_test(findings->group, findings->name, findings->verdict, lines, message, out);
    }
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_ptr_array_extend(lines, report->notes, NULL, NULL);
    g_ptr_array_add(lines, report->conclusion);
    write_test("gate", "the files can be compared", report->verdict_on_files, lines,
               lines->pdata[0], out);
    g_string_append(out, "</testsuite>\n</testsuites>\n");
}
