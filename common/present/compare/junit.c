/* The report as JUnit XML: a test per case, and one for the files as a whole. */
#include "present/compare/formats.h"

#include "base/xml.h"

/* On one line. */
static void write_escaped(const char *text, GString *out)
{
    g_autofree char *plain = g_utf8_make_valid(text, -1);
    for (char *c = plain; *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    put(out, "%s", plain);
}

static bool is_skipped(const Judgement *judgement)
{
    return judgement->remarks->len &&
           g_array_index(judgement->remarks, Remark, 0).kind == REMARK_SKIPPED_IN_BOTH;
}

static const char *element_for(Verdict verdict, bool skipped)
{
    if (verdict == VERDICT_PASS)
        return skipped ? "skipped" : "system-out";
    return verdict == VERDICT_UNJUDGED ? "error" : "failure";
}

/* The line numbered `gist` is the message of a failure. */
static void write_test(const char *group, const char *name, Verdict verdict, bool skipped,
                       const GPtrArray *lines, guint gist, GString *out)
{
    g_string_append(out, "<testcase classname=\"ncclmem.");
    write_escaped(group, out);
    g_string_append(out, "\" name=\"");
    write_escaped(name, out);
    g_string_append_printf(out, "\">\n<%s", element_for(verdict, skipped));
    if (verdict != VERDICT_PASS && gist < lines->len) {
        g_string_append(out, " message=\"");
        write_escaped(lines->pdata[gist], out);
        g_string_append_c(out, '"');
    }
    g_string_append_c(out, '>');
    for (guint i = 0; i < lines->len; i++) {
        write_escaped(lines->pdata[i], out);
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out, "</%s>\n</testcase>\n", element_for(verdict, skipped));
}

void comparison_write_junit(const Comparison *comparison, GString *out)
{
    int counts[VERDICTS];
    comparison_count(comparison, counts);
    counts[comparison->verdict_on_files]++;
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"ncclmem\" tests=\"%u\" failures=\"%d\" errors=\"%d\">\n",
        comparison->judgements->len + 1, counts[VERDICT_REGRESSED] + counts[VERDICT_STALE],
        counts[VERDICT_UNJUDGED]);
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i];
        g_autofree char *title = judgement_title(judgement);
        g_auto(Findings) findings = judgement_findings(judgement);
        g_autoptr(GPtrArray) lines = findings_as_lines(&findings);
        write_test(judgement->subject->key.bench, title, judgement->verdict, is_skipped(judgement),
                   lines, findings.headline != NULL, out);
    }
    g_autoptr(GPtrArray) lines = comparison_notes(comparison);
    g_ptr_array_add(lines, comparison_conclusion(comparison));
    write_test("gate", "the files can be compared", comparison->verdict_on_files, false, lines, 0,
               out);
    g_string_append(out, "</testsuite>\n</testsuites>\n");
}
