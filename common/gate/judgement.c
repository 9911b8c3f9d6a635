#include "gate/judgement.h"

static void change_clear(gpointer change)
{
    g_free(((Change *)change)->ranks);
}

Judgement *judgement_new(const CaseResult *baseline, const CaseResult *current)
{
    const Headline unknown = {UNKNOWN, UNKNOWN, {UNKNOWN, UNKNOWN}};
    Judgement *judgement = g_new(Judgement, 1);
    *judgement = (Judgement){
        .baseline = baseline,
        .current = current,
        .subject = current ? current : baseline,
        .remarks = g_array_new(FALSE, FALSE, sizeof(Remark)),
        .breaches = g_array_new(FALSE, FALSE, sizeof(Breach)),
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
        .differences = baseline && current
                           ? circumstances_differences(baseline->facts, current->facts)
                           : g_array_new(FALSE, FALSE, sizeof(Difference)),
        .before = unknown,
        .now = unknown,
    };
    g_array_set_clear_func(judgement->changes, change_clear);
    return judgement;
}

void judgement_free(Judgement *judgement)
{
    if (!judgement)
        return;
    g_array_unref(judgement->remarks);
    g_array_unref(judgement->breaches);
    g_array_unref(judgement->changes);
    g_array_unref(judgement->differences);
    leak_verdict_free(judgement->leaks);
    g_free(judgement);
}

void judgement_remark(Judgement *judgement, Remark remark)
{
    g_array_append_val(judgement->remarks, remark);
    judgement->verdict = MAX(judgement->verdict, remark.verdict);
}

const Breach *judgement_breach(const Judgement *judgement, Metric metric)
{
    for (guint i = 0; i < judgement->breaches->len; i++) {
        if (g_array_index(judgement->breaches, Breach, i).metric == metric)
            return &g_array_index(judgement->breaches, Breach, i);
    }
    return NULL;
}

bool judgement_fails_on_leak(const Judgement *judgement, Metric metric)
{
    return judgement->new_leaks[metric] || (judgement->fails_on_old_leaks && judgement->leaks &&
                                            leak_verdict_growth(judgement->leaks, metric));
}
