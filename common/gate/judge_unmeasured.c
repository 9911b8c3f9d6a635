/* Work that was asked for and not measured never counts as passed. */
#include "gate/judgement.h"

#include "results/levels.h"

static Verdict verdict_if(bool is_excused)
{
    return is_excused ? VERDICT_SKIPPED : VERDICT_UNJUDGED;
}

/* A step that the baseline ran and this run skipped is a regression, and has been named as one. */
static bool has_lost_steps(const Judgement *judgement)
{
    for (guint i = 0; i < judgement->remarks->len; i++) {
        if (g_array_index(judgement->remarks, Remark, i).kind == REMARK_STEPS_SKIPPED)
            return true;
    }
    return false;
}

static void judge_skips(Judgement *judgement, const Rules *rules)
{
    const CaseResult *item = judgement->current;
    if (!case_is_skipped(item) || has_lost_steps(judgement))
        return;
    const Cell *avoidable = case_avoidable_skip(item);
    Remark remark = {REMARK_STEPS_UNMEASURED, verdict_if(!avoidable || rules->allow_skipped), item,
                     .cell = avoidable ? avoidable : case_trouble(item)};
    for (int seq = 0; seq < item->steps; seq++)
        remark.count += case_step_trouble(item, seq) != NULL;
    judgement_remark(judgement, remark);
}

/* A loop may do without the host's figures, as a baseline may. */
static void judge_loop(Judgement *judgement, const Rules *rules)
{
    const LeakVerdict *leaks = judgement->leaks;
    for (Metric metric = 0; leaks && metric < METRICS; metric++) {
        bool is_open = leaks->rising[metric] || (metric == METRIC_GPU && !leaks->known[metric]);
        if (is_open && !rules->ignored[metric] && !leak_verdict_growth(leaks, metric))
            judgement_remark(
                judgement,
                (Remark){REMARK_LEAK_UNJUDGED, verdict_if(rules->allow_skipped), .metric = metric});
    }
}

void judge_unmeasured(Judgement *judgement, const Rules *rules)
{
    judge_skips(judgement, rules);
    judge_loop(judgement, rules);
    const char *omitted = case_first_facts(judgement->current)->omitted;
    if (*omitted)
        judgement_remark(
            judgement, (Remark){REMARK_OMITTED, verdict_if(rules->allow_omitted), .text = omitted});
}
