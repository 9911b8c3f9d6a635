/* What the gate found in one case, in the order in which every format gives it. */
#include "gate/formats.h"

#include "tables/leak_table.h"

#include <string.h>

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

static void write_per_item(const Change *change, const char *noun, GString *out)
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
    g_string_append_printf(out, " per %s, ", noun);
    metric_write_amount(change->metric, change->total, out);
    g_string_append_printf(out, " over %d", change->items);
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
    g_autofree char *who = format_ranks(change->ranks, item->key.ranks);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s: ", change->step);
    if (change->items > 1)
        write_per_item(change, noun_of(change, item), line);
    else
        write_difference(change->metric, change->total, 1, line);
    g_string_append_printf(line, ", %s%s", who, change->total < 0 ? IMPROVEMENT : "");
    return g_string_free(line, FALSE);
}

void metric_write_from_to(Metric metric, int64_t baseline, int64_t current, GString *out)
{
    if (baseline != UNKNOWN && baseline != current) {
        metric_write_amount(metric, baseline, out);
        g_string_truncate(out, out->len - (metrics[metric].in_bytes ? strlen(" MiB") : 0));
        g_string_append(out, " -> ");
    }
    metric_write_amount(metric, current, out);
}

static char *describe_breach(const Breach *breach)
{
    g_autofree char *to = step_title(breach->to->step, breach->to->index);
    const char *title = metrics[breach->metric].title;
    GString *line = g_string_new(NULL);
    if (breach->budget) {
        g_string_append(line, "over the budget of ");
        metric_write_amount(breach->metric, breach->baseline, line);
        g_string_append_printf(line, " (%s): %s held after %s: ", breach->budget->origin, title,
                               to);
        metric_write_amount(breach->metric, breach->current, line);
        return g_string_free(line, FALSE);
    }
    if (breach->is_peak)
        g_string_printf(line, "peak %s: ", title);
    else if (breach->from)
        g_string_printf(line, "%s gained from %s %d to %d: ", title, breach->from->step,
                        breach->from->index, breach->to->index);
    else
        g_string_printf(line, "%s held after %s: ", title, to);
    metric_write_from_to(breach->metric, breach->baseline, breach->current, line);
    g_string_append(line, " (allowed: +");
    metric_write_amount(breach->metric, breach->allowed, line);
    g_string_append_c(line, ')');
    return g_string_free(line, FALSE);
}

static char *describe_headline(const Judgement *judgement)
{
    const Headline *before = &judgement->before;
    const Headline *now = &judgement->now;
    if (now->peak_bytes == UNKNOWN)
        return NULL;
    GString *line = g_string_new("peak ");
    metric_write_from_to(METRIC_GPU, before->peak_bytes, now->peak_bytes, line);
    if (now->headroom_bytes != UNKNOWN) {
        g_string_append(line, ", headroom ");
        metric_write_from_to(METRIC_GPU, before->headroom_bytes, now->headroom_bytes, line);
    }
    if (before->peak_bytes == now->peak_bytes && before->headroom_bytes == now->headroom_bytes)
        g_string_append(line, ", as before");
    return g_string_free(line, FALSE);
}

static void add_changes(const Judgement *judgement, const Findings *findings)
{
    for (guint i = 0; i < judgement->changes->len; i++) {
        const Change *change = &g_array_index(judgement->changes, Change, i);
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
static char *name_regression(const Judgement *judgement, Metric metric)
{
    const Breach *breach = judgement_breach(judgement, metric);
    const char *title = metrics[metric].title;
    if (judgement->fails_on_leak[metric])
        return g_strconcat(title, " (a leak)", NULL);
    if (!breach)
        return NULL;
    if (breach->budget)
        return g_strconcat(title, " (over budget)", NULL);
    if (metric != METRIC_GPU || !fails_though_peak_fell(judgement))
        return g_strdup(title);
    g_autofree char *step = step_title(breach->to->step, breach->to->index);
    return g_strconcat(title, " after ", step, NULL);
}

static char *describe_gist(const Judgement *judgement)
{
    g_autoptr(GString) gist = g_string_new(NULL);
    for (Metric metric = 0; metric < METRICS; metric++) {
        g_autofree char *name = name_regression(judgement, metric);
        if (name)
            g_string_append_printf(gist, "%s%s", gist->len ? ", " : "worse in ", name);
    }
    if (!gist->len)
        return NULL;
    int64_t fall = known_difference(judgement->before.peak_bytes, judgement->now.peak_bytes);
    if (fall != UNKNOWN && fall > 0) {
        g_string_append(gist, ", though the GPU's peak fell by ");
        metric_write_amount(METRIC_GPU, fall, gist);
    }
    return g_strdup(gist->str);
}

static void add_lines(GPtrArray *lines, const char *lead, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        lines_add(lines, "%s%s", lead, (const char *)texts->pdata[i]);
}

/* Those that the case `fails` on, or else the others. */
static void add_leaks(const Judgement *judgement, bool fails, GPtrArray *lines)
{
    const char *lead = fails ? "LEAK" : "a leak, on which --fail-on-leak would fail";
    for (Metric metric = 0; judgement->leaks && metric < METRICS; metric++) {
        const LeakFinding *leak = leak_verdict_growth(judgement->leaks, metric);
        if (!leak || judgement->fails_on_leak[metric] != fails)
            continue;
        g_autofree char *text = leak_finding_describe(judgement->leaks, leak);
        lines_add(lines, "%s: %s", lead, text);
    }
}

/* "2.18.3 -> 2.19.3  graph_sweep graphs=30 ops=64, 2 ranks, socket" */
static char *title_of(const Judgement *judgement)
{
    g_autofree char *title = case_key_title(&judgement->subject->key, NULL);
    g_autofree char *now = case_library_name(judgement->subject);
    g_autofree char *before = judgement->baseline ? case_library_name(judgement->baseline) : NULL;
    if (!before || g_str_equal(before, now))
        return g_strdup_printf("%s  %s", now, title);
    return g_strdup_printf("%s -> %s  %s", before, now, title);
}

Findings judgement_findings(Judgement *judgement)
{
    Findings findings = {.verdict = judgement->verdict,
                         .group = judgement->subject->key.bench,
                         .name = title_of(judgement),
                         .gist = describe_gist(judgement),
                         .headline = describe_headline(judgement),
                         .lines = g_ptr_array_new_with_free_func(g_free),
                         .asides = g_ptr_array_new_with_free_func(g_free),
                         .judgement = judgement};
    GPtrArray *lines = findings.lines;
    add_changes(judgement, &findings);
    add_leaks(judgement, true, lines);
    add_lines(lines, "", judgement->remarks);
    for (guint i = 0; i < judgement->breaches->len; i++)
        g_ptr_array_add(lines, describe_breach(&g_array_index(judgement->breaches, Breach, i)));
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
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    char *headline = describe_headline(judgement);
    if (headline)
        g_ptr_array_add(lines, headline);
    for (guint i = 0; i < judgement->changes->len; i++) {
        const Change *change = &g_array_index(judgement->changes, Change, i);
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
    g_free(findings->name);
    g_free(findings->gist);
    g_strfreev(findings->table);
    g_free(findings->headline);
    g_ptr_array_unref(findings->lines);
    g_ptr_array_unref(findings->asides);
    judgement_free(findings->judgement);
}

char *findings_title(const Findings *findings)
{
    return g_strconcat(findings->name, findings->gist ? ": " : NULL, findings->gist, NULL);
}
