/* Absolute limits, which need no baseline. */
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
        judgement_remark(judgement, (Remark){REMARK_BUDGET_BLIND, VERDICT_UNJUDGED, .rule = rule,
                                             .metric = rule->metric});
    if (worst.to) {
        g_array_append_val(judgement->breaches, worst);
        judgement->verdict = VERDICT_REGRESSED;
    }
}

void judge_budgets(Judgement *judgement, const Rules *rules)
{
    if (!case_is_trusted(judgement->current))
        return;
    for (guint i = 0; i < rules_count(rules); i++) {
        if (rules_at(rules, i)->kind == RULE_BUDGET)
            judge_budget(judgement, rules_at(rules, i));
    }
}
