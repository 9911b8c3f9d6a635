#include "judge/gate/rules.h"

void rules_clear(Rules *rules)
{
    if (rules->list)
        g_array_unref(rules->list);
}

bool rule_covers(const Rule *rule, const char *bench, const char *step)
{
    return (!rule->bench || g_str_equal(rule->bench, bench)) &&
           (!rule->step || g_str_equal(rule->step, step));
}

Tolerance rules_tolerance(const Rules *rules, const char *bench, const char *step, Metric metric,
                          bool *is_own)
{
    for (guint i = rules_count(rules); i-- > 0;) {
        const Rule *rule = rules_at(rules, i);
        if (rule->kind != RULE_TOLERANCE || rule->metric != metric ||
            !rule_covers(rule, bench, step))
            continue;
        *is_own = rule->step != NULL;
        return rule->tolerance;
    }
    *is_own = false;
    return metrics[metric].tolerance;
}

bool rules_ignore(Rules *rules, const char *what, GError **error)
{
    Metric choice = METRIC_GPU;
    if (!parse_metric(what, &choice, error))
        return false;
    /* GPU memory itself cannot be ignored, so its name is free to mean the model. */
    if (choice == METRIC_GPU)
        rules->ignore_gpu_model = true;
    else
        rules->ignored[choice] = true;
    return true;
}

bool tolerance_exceeded(Tolerance tolerance, int64_t baseline, int64_t current)
{
    int64_t excess = current - baseline;
    return excess > tolerance.absolute &&
           (double)excess > tolerance.relative * (double)ABS(baseline);
}
