/* The gate's report, as plain text. */
#include "gate/comparison.h"

#include "plan/plan.h"
#include "results/levels.h"

static const char *const verdict_words[] = {
    [VERDICT_PASS] = "ok", [VERDICT_UNJUDGED] = "CANNOT JUDGE", [VERDICT_REGRESSED] = "REGRESSION"};

/* "3840 MiB", "0.7 MiB" or "12". */
static void write_amount(Metric metric, int64_t amount, GString *out)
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

static const char *item_noun(const char *step)
{
    static const char *const nouns[][2] = {
        {"capture", "graph"},      {"launch", "launch"},        {"init", "communicator"},
        {"split", "communicator"}, {"destroy", "communicator"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++) {
        if (g_str_equal(step, nouns[i][0]))
            return nouns[i][1];
    }
    return "call";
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
    g_string_append_printf(out, " per %s, ", item_noun(change->step));
    write_amount(change->metric, change->total, out);
    g_string_append_printf(out, " over %d", change->items);
}

static void write_change(const Change *change, GString *out)
{
    g_string_append_printf(out, "  %s: ", change->step);
    if (change->items > 1)
        write_per_item(change, out);
    else
        write_difference(change->metric, change->total, 1, out);
    g_string_append_printf(out, ", %s%s\n",
                           change->ranks ? change->ranks : "mean over a GPU's ranks",
                           change->total < 0 ? " (an improvement)" : "");
}

static void write_from_to(Metric metric, int64_t baseline, int64_t current, GString *out)
{
    write_amount(metric, baseline, out);
    g_string_append(out, " -> ");
    write_amount(metric, current, out);
    g_string_append_c(out, '\n');
}

static void write_breach(const Breach *breach, GString *out)
{
    g_autofree char *to = step_title(breach->to->step, breach->to->index);
    g_string_append_printf(out, "  over the limit: %s ", metrics[breach->metric].title);
    if (breach->from)
        g_string_append_printf(out, "gained from %s %d to %d: ", breach->from->step,
                               breach->from->index, breach->to->index);
    else
        g_string_append_printf(out, "held after %s: ", to);
    write_from_to(breach->metric, breach->baseline, breach->current, out);
}

static void write_heading(const Judgement *judgement, GString *out)
{
    const CaseResult *item = judgement->subject;
    g_string_append_printf(out, "%s  ", verdict_words[judgement->verdict]);
    if (judgement->baseline && !g_str_equal(judgement->baseline->label, item->label))
        g_string_append_printf(out, "%s -> ", judgement->baseline->label);
    g_string_append_printf(out, "%s  %s%s%s%s%s, %d rank%s", item->label, item->bench,
                           *item->params ? " " : "", item->params, *item->env ? " " : "", item->env,
                           item->ranks, plural(item->ranks));
    if (item->nodes > 1)
        g_string_append_printf(out, " on %d nodes", item->nodes);
    g_string_append_printf(out, ", %s\n", item->fabric);
}

static void write_lines(const GPtrArray *lines, const char *prefix, GString *out)
{
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(out, "%s%s\n", prefix, (const char *)lines->pdata[i]);
}

static void write_judgement(const Judgement *judgement, GString *out)
{
    write_heading(judgement, out);
    gsize heading_end = out->len;
    for (guint i = 0; i < judgement->changes->len; i++)
        write_change(&g_array_index(judgement->changes, Change, i), out);
    write_lines(judgement->remarks, "  ", out);
    for (guint i = 0; i < judgement->breaches->len; i++)
        write_breach(&g_array_index(judgement->breaches, Breach, i), out);

    int64_t before = judgement->baseline_after_init_bytes;
    int64_t now = judgement->current_after_init_bytes;
    if (before != UNKNOWN && now != UNKNOWN &&
        ABS(now - before) > metrics[METRIC_GPU].tolerance.absolute) {
        g_string_append(out, "  allocated after init: ");
        write_from_to(METRIC_GPU, before, now, out);
    }
    bool has_findings = out->len > heading_end;
    write_lines(judgement->causes, has_findings ? "  possible cause: " : "  changed: ", out);
    if (out->len > heading_end)
        g_string_append_c(out, '\n');
}

char *comparison_text(const Comparison *comparison)
{
    GString *out = g_string_new(NULL);
    int counts[G_N_ELEMENTS(verdict_words)] = {0};
    g_autoptr(StringSet) transports = string_set_new();
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i];
        write_judgement(judgement, out);
        counts[judgement->verdict]++;
        if (judgement->compared)
            case_collect(judgement->current, FACT_OF(transport), string_set_add_words, transports);
    }
    write_lines(comparison->remarks, "", out);

    g_autofree char *covered = string_set_join(transports, ", ");
    g_string_append_printf(
        out, "%s: %d regressed, %d could not be judged, %d passed. Transports covered: %s.\n",
        comparison->verdict == VERDICT_PASS ? "PASS" : verdict_words[comparison->verdict],
        counts[VERDICT_REGRESSED], counts[VERDICT_UNJUDGED], counts[VERDICT_PASS],
        *covered ? covered : "none recorded");
    return g_string_free(out, FALSE);
}
