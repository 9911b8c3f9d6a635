#include "gate/rules.h"

bool rule_covers(const Rule *rule, const char *bench, const char *step)
{
    return !rule->owner && (!rule->bench || g_str_equal(rule->bench, bench)) &&
           (!rule->step || g_str_equal(rule->step, step));
}

bool rule_is_used(const Rule *rule, const GPtrArray *cases)
{
    FOR_EACH (const CaseResult, item, cases) {
        for (guint j = 0; j < item->cells->len; j += item->key.ranks) {
            const Cell *cell = &g_array_index(item->cells, Cell, j);
            if (!cell_is_setup(cell) && cell->status == STATUS_OK &&
                rule_covers(rule, item->key.bench, cell->step))
                return true;
        }
    }
    return false;
}

Tolerance rules_tolerance(const Rules *rules, const char *bench, const char *step, Metric metric,
                          bool *is_own)
{
    Tolerance tolerance = metrics[metric].tolerance;
    FOR_EACH_IN (const Rule, rule, rules->list) {
        if (rule->kind != RULE_TOLERANCE || rule->metric != metric ||
            !rule_covers(rule, bench, step))
            continue;
        if (is_own)
            *is_own = rule->step != NULL;
        tolerance = rule->tolerance;
    }
    return tolerance;
}

bool rules_ignore(Rules *rules, const char *what, GError **error)
{
    const char *names[1 + FACTS + METRICS] = {"fabric"};
    bool *flags[1 + FACTS + METRICS] = {&rules->any_fabric};
    int count = 1;
    for (Fact fact = 0; fact < FACTS; fact++) {
        names[count] = fact_info[fact].waiver;
        flags[count] = &rules->waived[fact];
        count += names[count] != NULL;
    }
    /* GPU memory itself cannot be ignored, so its name is free to mean the model. */
    for (Metric metric = METRIC_GPU + 1; metric < METRICS; metric++) {
        names[count] = metrics[metric].name;
        flags[count++] = &rules->ignored[metric];
    }
    return parse_choice(what, names, &count, error) && (*flags[count] = true);
}

bool rules_choose_judge(Rules *rules, const char *text, GError **error)
{
    static const char *const judges[] = {"steps", "peak", NULL};
    int choice = 0;
    if (!parse_choice(text, judges, &choice, error))
        return false;
    rules->judges_peak = choice;
    return true;
}
