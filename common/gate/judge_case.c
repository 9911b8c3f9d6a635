/*
 * What a case can fail on with no baseline: budgets, leaks, and work that was asked for and not
 * measured, which never counts as passed.
 */
#include "gate/judgement.h"

#include "tables/leak_table.h"

#define WAY_TO_ALLOW "; --allow-skipped accepts that"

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

static Verdict verdict_if(bool is_excused)
{
    return is_excused ? VERDICT_SKIPPED : VERDICT_UNJUDGED;
}

static void judge_skips(Judgement *judgement, const Rules *rules)
{
    const CaseResult *item = judgement->current;
    /* A step that the baseline ran and this run skipped has been named as a regression. */
    if (!case_is_skipped(item) || judgement->skips_more)
        return;
    const Cell *avoidable = case_avoidable_skip(item);
    StepSet steps = {avoidable ? avoidable : case_trouble(item), 0};
    for (int seq = 0; seq < item->steps; seq++)
        steps.count += case_step_trouble(item, seq) != NULL;
    bool is_excused = !avoidable || rules->allow_skipped;
    bool is_in_both = judgement->baseline && case_is_skipped(judgement->baseline);
    const char *what = is_in_both ? "skipped in both runs" : "skipped";
    const char *advice = is_excused ? "" : WAY_TO_ALLOW;
    if (steps.count == item->steps)
        judgement_remark(judgement, verdict_if(is_excused), "%s: %s%s", what, steps.first->note,
                         advice);
    else
        judgement_remark_on_steps(judgement, verdict_if(is_excused), steps, what, advice);
}

/* A loop may do without the host's figures, as a baseline may. */
static void judge_loop(Judgement *judgement, const Rules *rules)
{
    const LeakVerdict *leaks = judgement->leaks;
    for (Metric metric = 0; leaks && metric < METRICS; metric++) {
        bool is_open = leaks->rising[metric] || (metric == METRIC_GPU && !leaks->known[metric]);
        if (!is_open || rules->ignored[metric] || leak_verdict_growth(leaks, metric))
            continue;
        const LeakFinding *rise = leak_verdict_finding(leaks, metric, TREND_RISING);
        const char *why =
            rise ? leak_finding_describe(leaks, rise) : "a cycle has no figure for GPU memory";
        judgement_remark(judgement, verdict_if(rules->allow_skipped), "no leak verdict: %s%s", why,
                         rules->allow_skipped ? "" : WAY_TO_ALLOW);
    }
}

void judge_case(Judgement *judgement, const Rules *rules)
{
    FOR_EACH_IN (const Rule, rule, rules->list) {
        if (rule->kind == RULE_BUDGET && case_is_trusted(judgement->current))
            judge_budget(judgement, rule);
    }
    judge_leaks(judgement, rules);
    judge_pair(judgement, rules);
    judge_skips(judgement, rules);
    judge_loop(judgement, rules);
    const char *omitted = case_first_facts(judgement->current)->omitted;
    const char *advice = " That memory is not measured; --allow-omitted accepts that";
    if (*omitted)
        judgement_remark(judgement, verdict_if(rules->allow_omitted), OMITTED_LEAD "%s%s", omitted,
                         rules->allow_omitted ? "" : advice);
}
