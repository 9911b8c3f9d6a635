/* The words of the gate's report, which every format uses. */
#include "present/compare/formats.h"

#include "model/plan.h"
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

static const char *item_noun(const char *step)
{
    static const char *const nouns[][2] = {
        {"capture", "graph"},        {"alloc", "allocation"},   {"mem_alloc", "allocation"},
        {"malloc", "allocation"},    {"abort", "communicator"}, {"graph_destroy", "graph"},
        {"launch", "launch"},        {"init", "communicator"},  {"split", "communicator"},
        {"destroy", "communicator"},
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
    metric_write_amount(change->metric, change->total, out);
    g_string_append_printf(out, " over %d", change->items);
}

static void write_change(const Change *change, GString *out)
{
    g_string_append_printf(out, "%s: ", change->step);
    if (change->items > 1)
        write_per_item(change, out);
    else
        write_difference(change->metric, change->total, 1, out);
    g_string_append_printf(out, ", %s%s", change->ranks ? change->ranks : "mean over a GPU's ranks",
                           change->total < 0 ? " (an improvement)" : "");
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

char *case_result_title(const CaseResult *item)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%s%s%s%s%s, %d rank%s", item->bench, *item->params ? " " : "",
                           item->params, *item->env ? " " : "", item->env, item->ranks,
                           plural(item->ranks));
    if (item->nodes > 1)
        g_string_append_printf(out, " on %d nodes", item->nodes);
    g_string_append_printf(out, ", %s", item->fabric);
    return g_string_free(out, FALSE);
}

char *judgement_title(const Judgement *judgement)
{
    g_autofree char *title = case_result_title(judgement->subject);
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

GPtrArray *judgement_findings(const Judgement *judgement)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < judgement->changes->len; i++) {
        write_change(&g_array_index(judgement->changes, Change, i), line);
        end_line(line, lines);
    }
    for (guint i = 0; i < judgement->remarks->len; i++)
        g_ptr_array_add(lines, g_strdup(judgement->remarks->pdata[i]));
    for (guint i = 0; i < judgement->breaches->len; i++) {
        write_breach(&g_array_index(judgement->breaches, Breach, i), line);
        end_line(line, lines);
    }
    int64_t before = judgement->baseline_after_init_bytes;
    int64_t now = judgement->current_after_init_bytes;
    if (before != UNKNOWN && now != UNKNOWN &&
        ABS(now - before) > metrics[METRIC_GPU].tolerance.absolute) {
        g_string_append(line, "allocated after init: ");
        write_from_to(METRIC_GPU, before, now, line);
        end_line(line, lines);
    }
    const char *prefix = lines->len ? "possible cause: " : "changed: ";
    for (guint i = 0; i < judgement->causes->len; i++)
        g_ptr_array_add(lines, g_strconcat(prefix, judgement->causes->pdata[i], NULL));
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
            case_collect(judgement->current, FACT_OF(transport), string_set_add_words, transports);
    }
    g_autofree char *covered = string_set_join(transports, ", ");
    g_autofree char *stale = g_strdup_printf("%d stale, ", counts[VERDICT_STALE]);
    return g_strdup_printf(
        "%s: %d regressed, %s%d could not be judged, %d passed. Transports covered: %s.",
        comparison_word(comparison), counts[VERDICT_REGRESSED], counts[VERDICT_STALE] ? stale : "",
        counts[VERDICT_UNJUDGED], counts[VERDICT_PASS], *covered ? covered : "none recorded");
}
