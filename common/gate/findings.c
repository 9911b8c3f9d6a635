/* What the gate found in one case, in the order in which every format gives it. */
#include "gate/formats.h"

#include "tables/leak_table.h"

const char *verdict_word(Verdict verdict)
{
    static const char *const words[VERDICTS] = {[VERDICT_PASS] = "ok",
                                                [VERDICT_SKIPPED] = "skipped",
                                                [VERDICT_UNJUDGED] = "CANNOT JUDGE",
                                                [VERDICT_STALE] = "STALE",
                                                [VERDICT_REGRESSED] = "REGRESSION"};
    return words[verdict];
}

/* "3840" or "0.7" for bytes, in MiB. */
static const char *format_figure(Metric metric, int64_t amount)
{
    return metrics[metric].in_bytes ? text_format("%.*f", amount % MIB ? 1 : 0, in_mib(amount))
                                    : text_format("%" G_GINT64_FORMAT, amount);
}

const char *metric_format(Metric metric, int64_t amount)
{
    return text_format("%s%s", format_figure(metric, amount),
                       metrics[metric].in_bytes ? " MiB" : "");
}

GPtrArray *judgement_causes(const Judgement *judgement)
{
    static const char *const grains[] = {"per rank",
                                         "divided, a mean that can hide one rank's growth"};
    GPtrArray *lines = owning_array_new();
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
    FOR_EACH_IN (const Difference, difference, differences) {
        /* Another release is another build, which would only seem to blame its CUDA. */
        if (difference->fact == FACT_BUILD && !g_str_equal(before->nccl, now->nccl))
            continue;
        if (difference->setting || (*difference->before && *difference->now) ||
            (difference->fact == FACT_SET_INSIDE && *difference->now))
            lines_add(lines, "%s", difference_describe(difference));
    }
    bool is_divided = case_has_reading(now, READING_DIVIDED);
    if (is_divided != case_has_reading(before, READING_DIVIDED))
        lines_add(lines, "GPU readings: %s -> %s", grains[!is_divided], grains[is_divided]);
    return lines;
}

/* "+128.0 MiB", or "+2.0 threads": what a step adds, named unless it is GPU memory. */
static const char *describe_gain(Metric metric, int64_t total, int items)
{
    const MetricInfo *info = &metrics[metric];
    if (!info->in_bytes)
        return text_format("%+.*f %s", total % items ? 1 : 0, (double)total / items, info->title);
    if (metric == METRIC_GPU)
        return text_format("%+.1f MiB", in_mib(total) / items);
    return text_format("%+.1f MiB of %s", in_mib(total) / items, info->title);
}

static const char *describe_gain_of_each(const Change *change)
{
    int64_t rest = change->total - change->first;
    /* A one-time cost at the first would otherwise read as a cost of each. */
    if (ABS(change->first - rest / (change->items - 1)) >
        metrics[change->metric].tolerance.absolute)
        return text_format("%s at the first, then %s",
                           describe_gain(change->metric, change->first, 1),
                           describe_gain(change->metric, rest, change->items - 1));
    return describe_gain(change->metric, change->total, change->items);
}

/* A step of calls may make many, so it is not told by the call. */
static const char *noun_of(const Change *change, const CaseResult *item)
{
    if (change->kind != STEP_COLLECTIVE)
        return step_kinds[change->kind].noun;
    g_autoptr(GArray) comms = case_item_marks(item, ITEM_COMMUNICATOR);
    return (int)comms->len == change->items ? item_nouns[ITEM_COMMUNICATOR] : "step";
}

static char *describe_change(const Change *change, const CaseResult *item)
{
    const char *gain = describe_gain(change->metric, change->total, 1);
    if (change->items > 1)
        gain = text_format("%s per %s, %s over %d", describe_gain_of_each(change),
                           noun_of(change, item), metric_format(change->metric, change->total),
                           change->items);
    return g_strdup_printf("%s: %s, %s%s", change->step, gain,
                           format_ranks(change->ranks, item->key.ranks),
                           change->total < 0 ? IMPROVEMENT : "");
}

const char *metric_format_change(Metric metric, int64_t baseline, int64_t current)
{
    if (baseline == UNKNOWN || baseline == current)
        return metric_format(metric, current);
    return text_format("%s -> %s", format_figure(metric, baseline), metric_format(metric, current));
}

static char *describe_breach(const Breach *breach)
{
    Metric metric = breach->metric;
    const char *title = metrics[metric].title;
    const char *to = step_title(breach->to->step, breach->to->index);
    const char *what = text_format("%s held after %s", title, to);
    if (breach->budget)
        return g_strdup_printf("over the budget of %s (%s): %s: %s",
                               metric_format(metric, breach->baseline), breach->budget->origin,
                               what, metric_format(metric, breach->current));
    if (breach->is_peak)
        what = text_format("peak %s", title);
    else if (breach->from)
        what = text_format("%s gained from %s %d to %d", title, breach->from->step,
                           breach->from->index, breach->to->index);
    return g_strdup_printf("%s: %s (allowed: +%s)", what,
                           metric_format_change(metric, breach->baseline, breach->current),
                           metric_format(metric, breach->allowed));
}

static const char *describe_headline(const Judgement *judgement)
{
    const Headline *before = &judgement->before;
    const Headline *now = &judgement->now;
    if (now->peak_bytes == UNKNOWN)
        return NULL;
    bool is_same =
        before->peak_bytes == now->peak_bytes && before->headroom_bytes == now->headroom_bytes;
    const char *figures = metric_format_change(METRIC_GPU, before->peak_bytes, now->peak_bytes);
    if (now->headroom_bytes != UNKNOWN)
        figures = text_format(
            "%s, taken after init %s", figures,
            metric_format_change(METRIC_GPU, before->headroom_bytes, now->headroom_bytes));
    return text_format("peak %s%s", figures, is_same ? ", as before" : "");
}

static void add_changes(const Judgement *judgement, const Findings *findings)
{
    FOR_EACH_IN (const Change, change, judgement->changes) {
        bool counts = change->total > 0 && judgement_breach(judgement, change->metric);
        g_ptr_array_add(counts ? findings->lines : findings->asides,
                        describe_change(change, judgement->subject));
    }
}

/* A release that cures one cost may well add a smaller one before it. */
static bool fails_though_peak_fell(const Judgement *judgement)
{
    const Breach *breach = judgement_breach(judgement, METRIC_GPU);
    return breach && !breach->budget && judgement->now.peak_bytes != UNKNOWN &&
           judgement->now.peak_bytes < judgement->before.peak_bytes;
}

/* "heap", or for the GPU's memory under a lower peak, where it grew. NULL if it did not regress. */
static const char *name_regression(const Judgement *judgement, Metric metric)
{
    const Breach *breach = judgement_breach(judgement, metric);
    const char *title = metrics[metric].title;
    if (judgement->fails_on_leak[metric])
        return text_format("%s (a leak)", title);
    if (!breach)
        return NULL;
    if (breach->budget)
        return text_format("%s (over budget)", title);
    if (metric != METRIC_GPU || !fails_though_peak_fell(judgement))
        return title;
    return text_format("%s after %s", title, step_title(breach->to->step, breach->to->index));
}

static const char *describe_gist(const Judgement *judgement)
{
    g_autoptr(GString) gist = g_string_new(NULL);
    for (Metric metric = 0; metric < METRICS; metric++) {
        const char *name = name_regression(judgement, metric);
        if (name)
            g_string_append_printf(gist, "%s%s", gist->len ? ", " : "worse in ", name);
    }
    if (!gist->len)
        return NULL;
    int64_t fall = known_difference(judgement->before.peak_bytes, judgement->now.peak_bytes);
    if (fall != UNKNOWN && fall > 0)
        g_string_append_printf(gist, ", though the GPU's peak fell by %s",
                               metric_format(METRIC_GPU, fall));
    return text_keep(gist->str);
}

static void add_lines(GPtrArray *lines, const char *lead, const GPtrArray *texts)
{
    FOR_EACH (const char, text, texts)
        lines_add(lines, "%s%s", lead, text);
}

/* Those that the case `fails` on, or else the others. */
static void add_leaks(const Judgement *judgement, bool fails, GPtrArray *lines)
{
    const char *lead = fails ? "LEAK" : "a leak, on which --fail-on-leak would fail";
    for (Metric metric = 0; judgement->leaks && metric < METRICS; metric++) {
        const LeakFinding *leak = leak_verdict_growth(judgement->leaks, metric);
        if (!leak || judgement->fails_on_leak[metric] != fails)
            continue;
        lines_add(lines, "%s: %s", lead, leak_finding_describe(judgement->leaks, leak));
    }
}

/* "2.18.3 -> 2.19.3  graph_sweep graphs=30 ops=64, 2 ranks, socket" */
static const char *title_of(const Judgement *judgement)
{
    const char *title = case_key_title(&judgement->subject->key, NULL);
    const char *now = case_library_name(judgement->subject);
    const char *before = judgement->baseline ? case_library_name(judgement->baseline) : NULL;
    if (!before || g_str_equal(before, now))
        return text_format("%s  %s", now, title);
    return text_format("%s -> %s  %s", before, now, title);
}

Findings judgement_findings(Judgement *judgement)
{
    Findings findings = {.verdict = judgement->verdict,
                         .group = judgement->subject->key.bench,
                         .name = title_of(judgement),
                         .gist = describe_gist(judgement),
                         .headline = describe_headline(judgement),
                         .lines = owning_array_new(),
                         .asides = owning_array_new(),
                         .judgement = judgement};
    GPtrArray *lines = findings.lines;
    add_changes(judgement, &findings);
    add_leaks(judgement, true, lines);
    add_lines(lines, "", judgement->remarks);
    FOR_EACH_IN (const Breach, breach, judgement->breaches)
        g_ptr_array_add(lines, describe_breach(breach));
    if (fails_though_peak_fell(judgement))
        lines_add(lines, "the peak fell; if only that matters to you, use --judge peak");
    g_autoptr(GPtrArray) causes = judgement_causes(judgement);
    if (lines->len && judgement->verdict != VERDICT_SKIPPED)
        add_lines(lines, "possible cause: ", causes);
    else
        add_lines(findings.asides, "changed: ", causes);
    add_leaks(judgement, false, lines);
    return findings;
}

GPtrArray *judgement_differences(const Judgement *judgement, Metric metric)
{
    GPtrArray *lines = owning_array_new();
    const char *headline = describe_headline(judgement);
    if (headline)
        lines_add(lines, "%s", headline);
    FOR_EACH_IN (const Change, change, judgement->changes) {
        if (change->metric == metric)
            g_ptr_array_add(lines, describe_change(change, judgement->subject));
    }
    add_lines(lines, "", judgement->remarks);
    g_autoptr(GPtrArray) causes = judgement_causes(judgement);
    add_lines(lines, "possible cause: ", causes);
    return lines;
}

void findings_clear(Findings *findings)
{
    g_strfreev(findings->table);

    g_ptr_array_unref(findings->lines);
    g_ptr_array_unref(findings->asides);
    judgement_free(findings->judgement);
}

const char *findings_title(const Findings *findings)
{
    return findings->gist ? text_format("%s: %s", findings->name, findings->gist) : findings->name;
}
