/* Work that was asked for and not measured never counts as passed. */
#include "gate/judgement.h"

#include "results/levels.h"
#include "tables/leak_table.h"

#define WAY_TO_ALLOW "; --allow-skipped accepts that"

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
        g_autofree char *why = rise ? leak_finding_describe(leaks, rise)
                                    : g_strdup("a cycle has no figure for GPU memory");
        judgement_remark(judgement, verdict_if(rules->allow_skipped), "no leak verdict: %s%s", why,
                         rules->allow_skipped ? "" : WAY_TO_ALLOW);
    }
}

void judge_unmeasured(Judgement *judgement, const Rules *rules)
{
    judge_skips(judgement, rules);
    judge_loop(judgement, rules);
    const char *omitted = case_first_facts(judgement->current)->omitted;
    const char *advice = " That memory is not measured; --allow-omitted accepts that";
    if (*omitted)
        judgement_remark(judgement, verdict_if(rules->allow_omitted), OMITTED_LEAD "%s%s", omitted,
                         rules->allow_omitted ? "" : advice);
}
