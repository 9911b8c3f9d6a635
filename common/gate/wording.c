/* The gate's words on a case as a whole, and on all of them. */
#include "gate/formats.h"

#include "results/levels.h"
#include "tables/summary.h"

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
        lines_add(lines, "fabric: %s -> %s", before->key.fabric, now->key.fabric);
    /* Where the labels are the versions, the report has said this already. */
    if (!g_str_equal(before->nccl, now->nccl) &&
        (!g_str_equal(before->label, before->nccl) || !g_str_equal(now->label, now->nccl)))
        lines_add(lines, "NCCL: %s -> %s", before->nccl, now->nccl);
    g_autoptr(GArray) differences = circumstances_differences(before->facts, now->facts);
    for (guint i = 0; i < differences->len; i++) {
        const Difference *difference = &g_array_index(differences, Difference, i);
        /* Another release is another build, which would only seem to blame its CUDA. */
        if (difference->fact == FACT_BUILD && !g_str_equal(before->nccl, now->nccl))
            continue;
        if (difference->setting || (*difference->before && *difference->now) ||
            (difference->fact == FACT_SET_INSIDE && *difference->now))
            g_ptr_array_add(lines, difference_describe(difference));
    }
    bool is_divided = case_has_reading(now, READING_DIVIDED);
    if (is_divided != case_has_reading(before, READING_DIVIDED))
        lines_add(lines, "GPU readings: %s -> %s", grains[!is_divided], grains[is_divided]);
    return lines;
}

static void add_caveats(GateReport *report)
{
    g_autoptr(StringSet) caveats = string_set_new();
    for (guint i = 0; i < 2 * report->items->len; i++) {
        const Judgement *judgement = gate_report_item(report, i / 2)->judgement;
        const CaseResult *item = i % 2 ? judgement->current : judgement->baseline;
        if (!item)
            continue;
        Facts facts = *case_first_facts(item);
        facts.omitted = NULL; /* the case's own verdict has it */
        case_collect_caveats(&item->key, &facts, caveats);
    }
    string_set_copy_to(caveats, report->notes);
}

void gate_report_conclude(GateReport *report)
{
    const int *counts = report->counts;
    g_autoptr(GPtrArray) compared = g_ptr_array_new();
    bool is_of_peaks = false;
    for (guint i = 0; i < report->items->len; i++) {
        const Judgement *judgement = gate_report_item(report, i)->judgement;
        if (judgement->compared)
            g_ptr_array_add(compared, (CaseResult *)judgement->current);
        is_of_peaks |= judgement->is_of_peak;
    }
    if (report->verdict == VERDICT_PASS && !counts[VERDICT_PASS])
        report->word = "NO REGRESSION";
    add_caveats(report);
    g_autofree char *covered = cases_describe_coverage(compared);
    g_autofree char *stale = g_strdup_printf("%d stale, ", counts[VERDICT_STALE]);
    g_autofree char *skipped = g_strdup_printf(", %d skipped", counts[VERDICT_SKIPPED]);
    report->conclusion = g_strdup_printf(
        "%s: %d regressed, %s%d could not be judged, %d passed%s.%s %s", report->word,
        counts[VERDICT_REGRESSED], counts[VERDICT_STALE] ? stale : "", counts[VERDICT_UNJUDGED],
        counts[VERDICT_PASS], counts[VERDICT_SKIPPED] ? skipped : "",
        is_of_peaks ? " Only the GPU's peaks were judged." : "", covered);
}
