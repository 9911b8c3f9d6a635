/* Any bytes as a result file: refused with a line, or judged, and the same when written again. */
#include "fuzz.h"

#include "benchmarks.h"
#include "gate/formats.h"

static Verdict judge(const Results *baseline, const Results *current, const Rules *rules)
{
    g_autoptr(GateReport) gate = gate_compare(baseline, current, rules, NULL);
    for (int format = 0; compare_formats[format]; format++) {
        g_autofree char *report = gate_report_write(gate, format);
        g_assert_true(g_utf8_validate(report, -1, NULL));
    }
    return gate->verdict;
}

static void judge_first_against_last(const Results *results)
{
    Rules rules = {.from = ((const CaseResult *)results->cases->pdata[0])->label,
                   .to =
                       ((const CaseResult *)results->cases->pdata[results->cases->len - 1])->label,
                   .fail_on_stale = true,
                   .fail_on_leak = true};
    rules_add_flag(&rules, RULE_TOLERANCE, "step=init,absolute=8M", NULL);
    rules_add_flag(&rules, RULE_BUDGET, "max=1G", NULL);
    Verdict verdict = judge(results, results, &rules);
    for (guint i = 0; i < results->cases->len; i++)
        g_assert_true(verdict != VERDICT_PASS ||
                      !((const CaseResult *)results->cases->pdata[i])->gap);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = fixture_parse((const char *)data, size, &error);
    if (!results) {
        assert_located(error, "test.csv");
        return 0;
    }
    g_autofree char *clean = fixture_rewrite((const char *)data, size);
    g_autofree char *again = fixture_rewrite(clean, strlen(clean));
    g_assert_cmpstr(again, ==, clean);
    g_autoptr(Results) copy = fixture_parse(clean, strlen(clean), NULL);
    g_assert_nonnull(copy);
    g_assert_cmpint(judge(results, copy, &(Rules){.fail_on_stale = true}), <=, VERDICT_UNJUDGED);
    g_autoptr(GString) tables = g_string_new(NULL);
    benchmarks_write_tables(results->cases, tables);
    g_assert_true(g_utf8_validate(tables->str, -1, NULL));
    if (results->cases->len)
        judge_first_against_last(results);
    return 0;
}
