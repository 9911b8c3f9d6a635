/* Budgets and leaks, which a case can fail with no baseline. */
#include "gate/judgement.h"

#include "results/levels.h"

static void judge_budget(Judgement *judgement, const Rule *rule)
{
    const CaseResult *item = judgement->current;
    Breach worst = {
        .metric = rule->metric, .baseline = rule->most, .current = rule->most, .budget = rule};
    bool is_blind = false;
    for (int seq = 0; seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        if (cell_is_setup(cell) || !rule_covers(rule, item->key.bench, cell->step) ||
            case_step_trouble(item, seq))
            continue;
        int64_t held = case_worst_growth(item, rule->metric, AFTER_SETUP, seq);
        is_blind |= held == UNKNOWN;
        judgement->compared |= held != UNKNOWN;
        if (held > worst.current) {
            worst.current = held;
            worst.to = cell;
        }
    }
    if (is_blind)
        judgement_remark(judgement, VERDICT_UNJUDGED, "the budget of %s needs a figure for %s",
                         rule->origin, metrics[rule->metric].title);
    judgement_add_breach(judgement, worst);
}

/* A leak that the baseline lacks is a regression, however slow it is. */
static void judge_leaks(Judgement *judgement, const Rules *rules)
{
    g_autoptr(LeakVerdict) now = leak_verdict_new(judgement->current);
    if (!now->ends->len)
        return;
    g_autoptr(LeakVerdict) before =
        judgement->baseline ? leak_verdict_new(judgement->baseline) : NULL;
    judgement->leaks = g_steal_pointer(&now);
    for (Metric metric = 0; metric < METRICS; metric++) {
        bool is_excused = rules->ignored[metric] || (before && leak_verdict_growth(before, metric));
        if (leak_verdict_growth(judgement->leaks, metric) && (rules->fail_on_leak || !is_excused)) {
            judgement->fails_on_leak[metric] = true;
            judgement->verdict = VERDICT_REGRESSED;
        }
    }
}

void judge_limits(Judgement *judgement, const Rules *rules)
{
    for (guint i = 0; i < rules_count(rules); i++) {
        if (rules_at(rules, i)->kind == RULE_BUDGET && case_is_trusted(judgement->current))
            judge_budget(judgement, rules_at(rules, i));
    }
    judge_leaks(judgement, rules);
}
