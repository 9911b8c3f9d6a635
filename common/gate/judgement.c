#include "gate/judgement.h"

#include "base/sort.h"

static void change_clear(gpointer change)
{
    g_free(((Change *)change)->ranks);
}

Judgement *judgement_new(const CaseResult *baseline, const CaseResult *current)
{
    const Headline unknown = {UNKNOWN, UNKNOWN, {UNKNOWN, UNKNOWN}};
    Judgement *judgement = NEW(
        Judgement, .baseline = baseline, .current = current,
        .subject = current ? current : baseline, .remarks = owning_array_new(),
        .breaches = g_array_new(FALSE, FALSE, sizeof(Breach)),
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)), .before = unknown, .now = unknown);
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
    leak_verdict_free(judgement->leaks);
    g_free(judgement);
}

void judgement_remark(Judgement *judgement, Verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(judgement->remarks, text);
    if (verdict > judgement->verdict) {
        judgement->verdict = verdict;
        judgement->reason = text;
    }
}

void judgement_remark_on_steps(Judgement *judgement, Verdict verdict, StepSet steps,
                               const char *what, const char *advice)
{
    if (!steps.count)
        return;
    const char *note = steps.first->note;
    const char *title = step_title(steps.first->step, steps.first->index);
    const char *others = text_format(" and %d more", steps.count - 1);
    judgement_remark(judgement, verdict, "step %s%s: %s%s%s%s", title,
                     steps.count > 1 ? others : "", what, *note ? ": " : "", note, advice);
}

void judgement_add_breach(Judgement *judgement, Breach breach)
{
    if (!breach.to)
        return;
    g_array_append_val(judgement->breaches, breach);
    judgement->verdict = VERDICT_REGRESSED;
}

const Breach *judgement_breach(const Judgement *judgement, Metric metric)
{
    FOR_EACH_IN (const Breach, breach, judgement->breaches) {
        if (breach->metric == metric)
            return breach;
    }
    return NULL;
}

static int compare_by_value(gconstpointer left, gconstpointer right, gpointer values)
{
    return ORDER_OF(((int64_t *)values)[*(const int *)left],
                    ((int64_t *)values)[*(const int *)right]);
}

int *ranks_by_value(const int64_t *values, int ranks)
{
    int *order = g_new(int, ranks);
    for (int rank = 0; rank < ranks; rank++)
        order[rank] = rank;
    g_qsort_with_data(order, ranks, sizeof *order, compare_by_value, (int64_t *)values);
    return order;
}
