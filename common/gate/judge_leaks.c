/* A leak that the baseline lacks is a regression, however slow it is. */
#include "gate/judgement.h"

void judge_leaks(Judgement *judgement, const Rules *rules)
{
    g_autoptr(LeakVerdict) now = leak_verdict_new(judgement->current);
    if (!now->ends->len)
        return;
    g_autoptr(LeakVerdict) before =
        judgement->baseline ? leak_verdict_new(judgement->baseline) : NULL;
    judgement->leaks = g_steal_pointer(&now);
    judgement->fails_on_old_leaks = rules->fail_on_leak;
    for (Metric metric = 0; metric < METRICS; metric++) {
        judgement->new_leaks[metric] = !rules->ignored[metric] &&
                                       leak_verdict_growth(judgement->leaks, metric) &&
                                       !(before && leak_verdict_growth(before, metric));
        if (judgement_fails_on_leak(judgement, metric))
            judgement->verdict = VERDICT_REGRESSED;
    }
}
