/* The gate's words on a case as a whole, and on all of them. */
#include "gate/formats.h"

#include "results/levels.h"
#include "tables/coverage.h"

const char *verdict_word(Verdict verdict)
{
    static const char *const words[VERDICTS] = {[VERDICT_PASS] = "ok",
                                                [VERDICT_SKIPPED] = "skipped",
                                                [VERDICT_UNJUDGED] = "CANNOT JUDGE",
                                                [VERDICT_STALE] = "STALE",
                                                [VERDICT_REGRESSED] = "REGRESSION"};
    return words[verdict];
}

void metric_write_amount(Metric metric, int64_t amount, GString *out)
{
    if (metrics[metric].in_bytes)
        g_string_append_printf(out, "%.*f MiB", amount % MIB ? 1 : 0, in_mib(amount));
    else
        g_string_append_printf(out, "%" G_GINT64_FORMAT, amount);
}

char *judgement_title(const Judgement *judgement)
{
    g_autofree char *title = case_key_title(&judgement->subject->key, NULL);
    g_autofree char *now = case_library_name(judgement->subject);
    g_autofree char *before = judgement->baseline ? case_library_name(judgement->baseline) : NULL;
    if (!before || g_str_equal(before, now))
        return g_strdup_printf("%s  %s", now, title);
    return g_strdup_printf("%s -> %s  %s", before, now, title);
}

GPtrArray *judgement_causes(const Judgement *judgement)
{
    static const char *const grains[] = {"per rank",
                                         "divided, a mean that can hide one rank's growth"};
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const CaseResult *before = judgement->baseline;
    const CaseResult *now = judgement->current;
    if (!before || !now || before->failure)
        return lines;
    if (!g_str_equal(before->key.fabric, now->key.fabric))
        g_ptr_array_add(lines,
                        g_strdup_printf("fabric: %s -> %s", before->key.fabric, now->key.fabric));
    /* Where the labels are the versions, the report has said this already. */
    if (!g_str_equal(before->nccl, now->nccl) &&
        (!g_str_equal(before->label, before->nccl) || !g_str_equal(now->label, now->nccl)))
        g_ptr_array_add(lines, g_strdup_printf("NCCL: %s -> %s", before->nccl, now->nccl));
    for (guint i = 0; i < judgement->differences->len; i++) {
        const Difference *difference = &g_array_index(judgement->differences, Difference, i);
        /* Another release is another build, which would only seem to blame its CUDA. */
        if (difference->fact == FACT_BUILD && !g_str_equal(before->nccl, now->nccl))
            continue;
        if (difference->setting || (*difference->before && *difference->now) ||
            (difference->fact == FACT_SET_INSIDE && *difference->now))
            g_ptr_array_add(lines, difference_describe(difference));
    }
    bool is_divided = case_has_reading(now, READING_DIVIDED);
    if (is_divided != case_has_reading(before, READING_DIVIDED))
        g_ptr_array_add(lines, g_strdup_printf("GPU readings: %s -> %s", grains[!is_divided],
                                               grains[is_divided]));
    return lines;
}

char *comparison_conclusion(const Comparison *comparison, const GateReport *report)
{
    const int *counts = report->counts;
    g_autoptr(GPtrArray) compared = g_ptr_array_new();
    bool is_of_peaks = false;
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i];
        if (judgement->compared)
            g_ptr_array_add(compared, (CaseResult *)judgement->current);
        is_of_peaks |= judgement->is_of_peak;
    }
    g_autofree char *covered = cases_describe_coverage(compared);
    g_autofree char *stale = g_strdup_printf("%d stale, ", counts[VERDICT_STALE]);
    g_autofree char *skipped = g_strdup_printf(", %d skipped", counts[VERDICT_SKIPPED]);
    return g_strdup_printf("%s: %d regressed, %s%d could not be judged, %d passed%s.%s %s",
                           report->word, counts[VERDICT_REGRESSED],
                           counts[VERDICT_STALE] ? stale : "", counts[VERDICT_UNJUDGED],
                           counts[VERDICT_PASS], counts[VERDICT_SKIPPED] ? skipped : "",
                           is_of_peaks ? " Only the GPU's peaks were judged." : "", covered);
}
