/* The words of the gate's report, which every format uses. */
#include "present/compare/formats.h"

#include "model/plan.h"
#include "present/leaks.h"
#include "results/levels.h"

const char *verdict_word(Verdict verdict)
{
    static const char *const words[VERDICTS] = {[VERDICT_PASS] = "ok",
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

/* "+128.0 MiB", or "+2.0 threads": what a step adds, named unless it is GPU memory. */
static void write_difference(Metric metric, int64_t total, int items, GString *out)
{
    const MetricInfo *info = &metrics[metric];
    if (!info->in_bytes)
        g_string_append_printf(out, "%+.*f %s", total % items ? 1 : 0, (double)total / items,
                               info->title);
    else if (metric == METRIC_GPU)
        g_string_append_printf(out, "%+.1f MiB", in_mib(total) / items);
    else
        g_string_append_printf(out, "%+.1f MiB of %s", in_mib(total) / items, info->title);
}

static void write_per_item(const Change *change, GString *out)
{
    int64_t rest = change->total - change->first;
    /* A one-time cost at the first would otherwise read as a cost of each. */
    if (ABS(change->first - rest / (change->items - 1)) >
        metrics[change->metric].tolerance.absolute) {
        write_difference(change->metric, change->first, 1, out);
        g_string_append(out, " at the first, then ");
        write_difference(change->metric, rest, change->items - 1, out);
    } else {
        write_difference(change->metric, change->total, change->items, out);
    }
    g_string_append_printf(out, " per %s, ", step_kinds[change->kind].noun);
    metric_write_amount(change->metric, change->total, out);
    g_string_append_printf(out, " over %d", change->items);
}

static void write_change(const Change *change, int ranks, GString *out)
{
    g_autofree char *who = format_ranks(change->ranks, ranks);
    g_string_append_printf(out, "%s: ", change->step);
    if (change->items > 1)
        write_per_item(change, out);
    else
        write_difference(change->metric, change->total, 1, out);
    g_string_append_printf(out, ", %s%s", who, change->total < 0 ? " (an improvement)" : "");
}

static void write_from_to(Metric metric, int64_t baseline, int64_t current, GString *out)
{
    metric_write_amount(metric, baseline, out);
    g_string_append(out, " -> ");
    metric_write_amount(metric, current, out);
}

static void write_breach(const Breach *breach, GString *out)
{
    g_autofree char *to = step_title(breach->to->step, breach->to->index);
    if (breach->budget) {
        g_string_append_printf(out, "over the budget of ");
        metric_write_amount(breach->metric, breach->baseline, out);
        g_string_append_printf(out, " (%s): %s held after %s: ", breach->budget->origin,
                               metrics[breach->metric].title, to);
        metric_write_amount(breach->metric, breach->current, out);
        return;
    }
    g_string_append_printf(out, "over the limit: %s ", metrics[breach->metric].title);
    if (breach->from)
        g_string_append_printf(out, "gained from %s %d to %d: ", breach->from->step,
                               breach->from->index, breach->to->index);
    else
        g_string_append_printf(out, "held after %s: ", to);
    write_from_to(breach->metric, breach->baseline, breach->current, out);
}

char *judgement_title(const Judgement *judgement)
{
    g_autofree char *title = case_key_title(&judgement->subject->key, NULL);
    const char *label = judgement->subject->label;
    if (!judgement->baseline || g_str_equal(judgement->baseline->label, label))
        return g_strdup_printf("%s  %s", label, title);
    return g_strdup_printf("%s -> %s  %s", judgement->baseline->label, label, title);
}

static void end_line(GString *line, GPtrArray *lines)
{
    g_ptr_array_add(lines, g_strdup(line->str));
    g_string_truncate(line, 0);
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
        if (difference->setting || (*difference->before && *difference->now))
            g_ptr_array_add(lines, difference_describe(difference));
    }
    bool is_divided = case_has_reading(now, READING_DIVIDED);
    if (is_divided != case_has_reading(before, READING_DIVIDED))
        g_ptr_array_add(lines, g_strdup_printf("GPU readings: %s -> %s", grains[!is_divided],
                                               grains[is_divided]));
    return lines;
}

GPtrArray *judgement_findings(const Judgement *judgement)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < judgement->changes->len; i++) {
        write_change(&g_array_index(judgement->changes, Change, i), judgement->subject->key.ranks,
                     line);
        end_line(line, lines);
    }
    for (Metric metric = 0; judgement->fails_on_leak && metric < METRICS; metric++) {
        const LeakFinding *leak = leak_verdict_growth(judgement->leaks, metric);
        g_autofree char *text = leak ? leak_finding_describe(judgement->leaks, leak) : NULL;
        if (leak)
            g_ptr_array_add(lines, g_strconcat("LEAK: ", text, NULL));
    }
    g_ptr_array_extend_and_steal(lines, remarks_describe(judgement, judgement->remarks));
    for (guint i = 0; i < judgement->breaches->len; i++) {
        write_breach(&g_array_index(judgement->breaches, Breach, i), line);
        end_line(line, lines);
    }
    int64_t before = judgement->before.headroom_bytes;
    int64_t now = judgement->now.headroom_bytes;
    if (before != UNKNOWN && now != UNKNOWN &&
        ABS(now - before) > metrics[METRIC_GPU].tolerance.absolute) {
        g_string_append(line, "allocated after init: ");
        write_from_to(METRIC_GPU, before, now, line);
        end_line(line, lines);
    }
    const char *prefix = lines->len ? "possible cause: " : "changed: ";
    g_autoptr(GPtrArray) causes = judgement_causes(judgement);
    for (guint i = 0; i < causes->len; i++)
        g_ptr_array_add(lines, g_strconcat(prefix, causes->pdata[i], NULL));
    return lines;
}

const char *comparison_word(const Comparison *comparison)
{
    return comparison->verdict == VERDICT_PASS ? "PASS" : verdict_word(comparison->verdict);
}

char *comparison_conclusion(const Comparison *comparison)
{
    int counts[VERDICTS];
    comparison_count(comparison, counts);
    g_autoptr(StringSet) transports = string_set_new();
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i];
        if (judgement->compared)
            case_collect_transports(judgement->current, transports);
    }
    g_autofree char *covered = string_set_join(transports, ", ");
    g_autofree char *stale = g_strdup_printf("%d stale, ", counts[VERDICT_STALE]);
    return g_strdup_printf(
        "%s: %d regressed, %s%d could not be judged, %d passed. Transports covered: %s.",
        comparison_word(comparison), counts[VERDICT_REGRESSED], counts[VERDICT_STALE] ? stale : "",
        counts[VERDICT_UNJUDGED], counts[VERDICT_PASS], *covered ? covered : "none recorded");
}
