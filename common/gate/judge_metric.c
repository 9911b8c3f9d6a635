/* The two rules: the level after each step, and the growth over each loop. */
#include "gate/judgement.h"

#include "plan/plan.h"
#include "results/levels.h"

static const StepPair setup = {AFTER_SETUP, AFTER_SETUP};

typedef enum { BOTH_KNOWN, NOT_IN_BASELINE, NOT_IN_CURRENT } Presence;

/* Compares the growth between two steps, rank by sorted rank. `worst` keeps the largest breach. */
static Presence compare_growth(const Judgement *judgement, StepPair from, StepPair to,
                               Breach *worst)
{
    int ranks = judgement->current->ranks;
    g_autofree int64_t *before = g_new(int64_t, ranks);
    g_autofree int64_t *now = g_new(int64_t, ranks);
    if (!case_growth(judgement->baseline, worst->metric, from.baseline, to.baseline, before))
        return NOT_IN_BASELINE;
    if (!case_growth(judgement->current, worst->metric, from.current, to.current, now))
        return NOT_IN_CURRENT;

    for (int i = 0; i < ranks; i++) {
        /* A loop that frees has less to free when less was held, and that is not growth. */
        if (from.baseline != AFTER_SETUP && now[i] <= 0)
            continue;
        if (!tolerance_exceeded(metrics[worst->metric].tolerance, before[i], now[i]) ||
            now[i] - before[i] <= worst->current - worst->baseline)
            continue;
        worst->from = from.current < 0 ? NULL : case_cell(judgement->current, 0, from.current, 0);
        worst->to = case_cell(judgement->current, 0, to.current, 0);
        worst->baseline = before[i];
        worst->current = now[i];
    }
    return BOTH_KNOWN;
}

static void remark_on_absence(Judgement *judgement, Metric metric, Presence presence, StepPair pair)
{
    const Cell *cell = case_cell(judgement->current, 0, pair.current, 0);
    g_autofree char *title = step_title(cell->step, cell->index);
    g_autofree char *way_out = g_strdup_printf("; --ignore %s leaves it out", metrics[metric].name);
    judgement_remark(judgement, VERDICT_UNJUDGED, "the %s run has no figure for %s after %s%s",
                     presence == NOT_IN_BASELINE ? "baseline" : "current", metrics[metric].title,
                     title, metric == METRIC_GPU ? "" : way_out);
}

/* A level can hide growth: a lower start pays for a steeper loop, until the loop runs longer. */
static Breach judge_loops(const Judgement *judgement, Metric metric, const GArray *pairs)
{
    g_autoptr(GHashTable) lasts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pairs->len; i++) {
        StepPair *pair = &g_array_index(pairs, StepPair, i);
        const Cell *cell = case_cell(judgement->current, 0, pair->current, 0);
        if (cell->index)
            g_hash_table_insert(lasts, (char *)cell->step, pair);
    }
    Breach worst = {.metric = metric};
    for (guint i = 0; i < pairs->len; i++) {
        StepPair first = g_array_index(pairs, StepPair, i);
        const Cell *cell = case_cell(judgement->current, 0, first.current, 0);
        const StepPair *last = cell->index ? g_hash_table_lookup(lasts, cell->step) : NULL;
        if (!last)
            continue;
        compare_growth(judgement, first, *last, &worst);
        g_hash_table_remove(lasts, cell->step);
    }
    return worst;
}

bool judge_metric(Judgement *judgement, Metric metric, const GArray *pairs)
{
    Breach level = {.metric = metric};
    bool whole = true;
    for (guint i = 0; i < pairs->len; i++) {
        StepPair pair = g_array_index(pairs, StepPair, i);
        Presence presence = compare_growth(judgement, setup, pair, &level);
        whole &= presence == BOTH_KNOWN;
        /* A baseline may do without the host's figures, but with no GPU figure it guards nothing.
         */
        if (presence == NOT_IN_CURRENT || (presence == NOT_IN_BASELINE && metric == METRIC_GPU)) {
            remark_on_absence(judgement, metric, presence, pair);
            return false;
        }
    }
    const Breach breaches[] = {level, judge_loops(judgement, metric, pairs)};
    for (size_t i = 0; i < G_N_ELEMENTS(breaches); i++) {
        if (!breaches[i].to)
            continue;
        g_array_append_val(judgement->breaches, breaches[i]);
        judgement->verdict = VERDICT_REGRESSED;
    }
    return whole;
}
