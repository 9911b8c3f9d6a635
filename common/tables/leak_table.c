#include "tables/leak_table.h"

#include <math.h>

const char *const leak_outcome_words[LEAK_OUTCOMES] = {"LEAK", "no verdict", "no leak"};

static const char *format_amount(Metric metric, double amount)
{
    if (!metrics[metric].in_bytes)
        return text_format("%.3g", amount);
    if (amount >= (double)MIB)
        return text_format("%.1f MiB", amount / (double)MIB);
    if (amount >= (double)KIB)
        return text_format("%.1f KiB", amount / (double)KIB);
    return text_format("%.1f B", amount);
}

const char *leak_format_rate(const LeakVerdict *verdict, Metric metric, double per_cycle)
{
    return text_format("%s per %s", format_amount(metric, per_cycle / MAX(verdict->calls, 1)),
                       verdict->calls ? "call" : "cycle");
}

const char *leak_finding_describe(const LeakVerdict *verdict, const LeakFinding *finding)
{
    const Trend *trend = &finding->worst;
    const char *title = metrics[finding->metric].title;
    const char *who = format_ranks(finding->ranks, verdict->item->key.ranks);
    const char *settled = format_amount(finding->metric, (double)trend->settled);
    const char *rate = leak_format_rate(verdict, finding->metric, trend->per_cycle);
    if (trend->kind == TREND_ONE_TIME)
        return text_format("%s: a one-time cost of %s, %s", title, settled, who);
    if (trend->kind == TREND_PLATEAU)
        return text_format("%s: a plateau of %s from cycle %d, %s", title, settled,
                           trend->settled_at, who);
    if (trend->kind == TREND_RISING)
        return text_format(
            "%s: still rising, by %s, %s; %d cycles would settle whether it leaks", title, rate,
            who, trend_cycles_needed(trend->per_cycle, metrics[finding->metric].resolution));
    if (isnan(finding->cycles_left))
        return text_format("%s: GROWS by %s, %s", title, rate, who);
    return text_format("%s: GROWS by %s, %s; the GPU is full in %.0f more cycles", title, rate, who,
                       finding->cycles_left);
}

GPtrArray *leak_verdict_lines(const LeakVerdict *verdict)
{
    GPtrArray *lines = owning_array_new();
    g_autoptr(GString) limits = g_string_new(NULL);
    FOR_EACH_IN (const LeakFinding, finding, verdict->findings)
        lines_add(lines, "%s", leak_finding_describe(verdict, finding));
    for (Metric metric = 0; verdict->ends->len && metric < METRICS; metric++) {
        if (!verdict->known[metric]) {
            lines_add(lines, "%s: not known here", metrics[metric].title);
            continue;
        }
        double least = trend_sensitivity((int)verdict->ends->len, metrics[metric].resolution);
        g_string_append_printf(limits, "%s %s %s", limits->len ? "," : "", metrics[metric].name,
                               format_amount(metric, least / MAX(verdict->calls, 1)));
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
        const char *name = summary_case_name(summary, verdict->item);
        g_autoptr(GPtrArray) lines = leak_verdict_lines(verdict);
        bool lacks_steps = verdict->outcome == LEAK_UNJUDGED && verdict->lacks_steps;
        g_string_append_printf(
            out, "%s%s  %s, over %u cycles\n", leak_outcome_words[verdict->outcome],
            lacks_steps ? ", as steps were skipped:" : "", name, verdict->ends->len);
        FOR_EACH (const char, text, lines)
            g_string_append_printf(out, "  %s\n", text);
        any_clean |= verdict->outcome == LEAK_NONE;
    }
    if (any_clean)
        g_string_append(
            out,
            "\"No leak\" clears NCCL in these calls. It says nothing of the framework above it.\n");
}
