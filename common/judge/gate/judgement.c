#include "judge/gate/judgement.h"

static void change_clear(gpointer change)
{
    g_free(((Change *)change)->ranks);
}

Judgement *judgement_new(const CaseResult *baseline, const CaseResult *current)
{
    Judgement *judgement = g_new(Judgement, 1);
    *judgement = (Judgement){
        .baseline = baseline,
        .current = current,
        .subject = current ? current : baseline,
        .remarks = g_ptr_array_new_with_free_func(g_free),
        .breaches = g_array_new(FALSE, FALSE, sizeof(Breach)),
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
        .causes = g_ptr_array_new_with_free_func(g_free),
        .baseline_after_init_bytes = UNKNOWN,
        .current_after_init_bytes = UNKNOWN,
    };
    g_array_set_clear_func(judgement->changes, change_clear);
    return judgement;
}

void judgement_free(Judgement *judgement)
{
    if (!judgement)
        return;
    g_ptr_array_unref(judgement->remarks);
    g_array_unref(judgement->breaches);
    g_array_unref(judgement->changes);
    g_ptr_array_unref(judgement->causes);
    g_free(judgement);
}

void judgement_remark(Judgement *judgement, Verdict verdict, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(judgement->remarks, g_strdup_vprintf(format, args));
    va_end(args);
    judgement->verdict = MAX(judgement->verdict, verdict);
}
