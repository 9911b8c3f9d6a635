#include "tables/leak_table.h"

#include <math.h>

const char *const leak_outcome_words[LEAK_OUTCOMES] = {"LEAK", "no verdict", "no leak"};

static void write_amount(Metric metric, double amount, GString *out)
{
    if (!metrics[metric].in_bytes)
        g_string_append_printf(out, "%.3g", amount);
    else if (amount >= (double)MIB)
        g_string_append_printf(out, "%.1f MiB", amount / (double)MIB);
    else if (amount >= (double)KIB)
        g_string_append_printf(out, "%.1f KiB", amount / (double)KIB);
    else
        g_string_append_printf(out, "%.1f B", amount);
}

void leak_write_rate(const LeakVerdict *verdict, Metric metric, double per_cycle, GString *out)
{
    write_amount(metric, per_cycle / MAX(verdict->calls, 1), out);
    g_string_append(out, verdict->calls ? " per call" : " per cycle");
}

char *leak_finding_describe(const LeakVerdict *verdict, const LeakFinding *finding)
{
    const Trend *trend = &finding->worst;
    GString *out = g_string_new(metrics[finding->metric].title);
    if (trend->kind >= TREND_RISING) {
        g_string_append(out, trend->kind == TREND_GROWTH ? ": GROWS by " : ": still rising, by ");
        leak_write_rate(verdict, finding->metric, trend->per_cycle, out);
    } else {
        g_string_append(out, trend->kind == TREND_ONE_TIME ? ": a one-time cost of "
                                                           : ": a plateau of ");
        write_amount(finding->metric, (double)trend->settled, out);
    }
    if (trend->kind == TREND_PLATEAU)
        g_string_append_printf(out, " from cycle %d", trend->settled_at);
    g_autofree char *who = format_ranks(finding->ranks, verdict->item->key.ranks);
    g_string_append_printf(out, ", %s", who);
    if (trend->kind == TREND_RISING)
        g_string_append_printf(
            out, "; %d cycles would settle whether it leaks",
            trend_cycles_needed(trend->per_cycle, metrics[finding->metric].resolution));
    if (!isnan(finding->cycles_left))
        g_string_append_printf(out, "; the GPU is full in %.0f more cycles", finding->cycles_left);
    return g_string_free(out, FALSE);
}

GPtrArray *leak_verdict_lines(const LeakVerdict *verdict)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) limits = g_string_new(NULL);
    for (guint i = 0; i < verdict->findings->len; i++)
        g_ptr_array_add(lines, leak_finding_describe(
                                   verdict, &g_array_index(verdict->findings, LeakFinding, i)));
    for (Metric metric = 0; verdict->ends->len && metric < METRICS; metric++) {
        if (!verdict->known[metric]) {
            g_ptr_array_add(lines, g_strconcat(metrics[metric].title, ": not known here", NULL));
            continue;
        }
        g_string_append_printf(limits, "%s %s ", limits->len ? "," : "", metrics[metric].name);
        write_amount(metric,
                     trend_sensitivity((int)verdict->ends->len, metrics[metric].resolution) /
                         MAX(verdict->calls, 1),
                     limits);
    }
    if (verdict->outcome == LEAK_NONE)
        lines_add(lines, "smallest leak this run could detect, per %s:%s",
                  verdict->calls ? "call" : "cycle", limits->str);
    return lines;
}

void leaks_write(const Summary *summary, GString *out)
{
    bool any_clean = false;
    for (guint i = 0; i < summary->cases->len; i++) {
        g_autoptr(LeakVerdict) verdict = leak_verdict_new(summary->cases->pdata[i]);
        if (!verdict->ends->len)
            continue;
        g_autofree char *name = summary_case_name(summary, verdict->item);
        g_autoptr(GPtrArray) lines = leak_verdict_lines(verdict);
        bool lacks_steps = verdict->outcome == LEAK_UNJUDGED && verdict->lacks_steps;
        g_string_append_printf(
            out, "%s%s  %s, over %u cycles\n", leak_outcome_words[verdict->outcome],
            lacks_steps ? ", as steps were skipped:" : "", name, verdict->ends->len);
        for (guint j = 0; j < lines->len; j++)
            g_string_append_printf(out, "  %s\n", (const char *)lines->pdata[j]);
        any_clean |= verdict->outcome == LEAK_NONE;
    }
    if (any_clean)
        g_string_append(
            out,
            "\"No leak\" clears NCCL in these calls. It says nothing of the framework above it.\n");
}
