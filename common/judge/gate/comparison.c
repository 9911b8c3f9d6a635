#include "judge/gate/comparison.h"

#include "base/text.h"
#include "judge/gate/catalog.h"

#include <string.h>

/* The cases that have `label`, or all of them when it is NULL. */
static GPtrArray *select_cases(const Results *results, const char *label, GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_autoptr(StringSet) labels = string_set_new();
    for (guint i = 0; i < results->cases->len; i++) {
        CaseResult *item = results->cases->pdata[i];
        string_set_add(labels, item->label);
        if (!label || g_str_equal(item->label, label))
            g_ptr_array_add(cases, item);
    }
    if (cases->len || !label)
        return g_steal_pointer(&cases);
    g_autofree char *known = string_set_join(labels, ", ");
    error_set(error, EXIT_BAD_INPUT, "%s has no label '%s'; it has %s", results->source, label,
              *known ? known : "no rows");
    return NULL;
}

/* Judges each current case. Returns, per baseline label, the current labels held against it. */
static GHashTable *judge_current(Comparison *comparison, const GPtrArray *baseline,
                                 const GPtrArray *current, const Rules *rules)
{
    g_autoptr(Catalog) catalog = catalog_new(baseline);
    GHashTable *held_against =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_tree_unref);
    for (guint i = 0; i < current->len; i++) {
        const CaseResult *item = current->pdata[i];
        const CaseResult *match = catalog_baseline_for(catalog, item);
        Judgement *judgement = judgement_new(match, item);
        const char *respelling = rules->from ? NULL : catalog_respelling(catalog, item->label);
        if (respelling)
            judgement_remark(judgement, VERDICT_UNJUDGED,
                             "the baseline has %s, and a spreadsheet may have made one label of "
                             "the other; mend it, or choose with --from",
                             respelling);
        judge_case(judgement, rules);
        g_ptr_array_add(comparison->judgements, judgement);
        if (!match)
            continue;
        if (!g_hash_table_contains(held_against, match->label))
            g_hash_table_insert(held_against, (char *)match->label, string_set_new());
        string_set_add(g_hash_table_lookup(held_against, match->label), item->label);
    }
    return held_against;
}

static void add_missing(Comparison *comparison, const CaseResult *item, const char *label)
{
    Judgement *judgement = judgement_new(item, NULL);
    judgement_remark(judgement, VERDICT_REGRESSED, "in the baseline, but missing now%s%s",
                     *label ? " for " : "", label);
    g_ptr_array_add(comparison->judgements, judgement);
}

/*
 * A baseline may hold releases that this run is not about. But each of its cases must have been run
 * with some library, and with every library that was held against that release.
 */
static void find_missing(Comparison *comparison, const GPtrArray *baseline,
                         const GPtrArray *current, GHashTable *held_against)
{
    g_autoptr(Catalog) catalog = catalog_new(current);
    g_autoptr(StringSet) unused = string_set_new();
    for (guint i = 0; i < baseline->len; i++) {
        const CaseResult *item = baseline->pdata[i];
        StringSet *labels = g_hash_table_lookup(held_against, item->label);
        if (!catalog_has_key(catalog, item->key)) {
            add_missing(comparison, item, "");
        } else if (!labels) {
            string_set_add(unused, item->label);
        } else {
            for (GTreeNode *node = g_tree_node_first(labels); node; node = g_tree_node_next(node)) {
                if (!catalog_find(catalog, item->key, g_tree_node_key(node)))
                    add_missing(comparison, item, g_tree_node_key(node));
            }
        }
    }
    g_autofree char *names = string_set_join(unused, ", ");
    if (*names)
        g_ptr_array_add(comparison->remarks,
                        g_strdup_printf("Nothing was compared with the baseline's %s.", names));
}

static int64_t largest_gpu_change(const Judgement *judgement)
{
    const Change *first = judgement->changes->len ? (const Change *)judgement->changes->data : NULL;
    return first && first->metric == METRIC_GPU ? first->total : 0;
}

static int compare_gravity(gconstpointer left, gconstpointer right)
{
    const Judgement *a = *(const Judgement *const *)left;
    const Judgement *b = *(const Judgement *const *)right;
    if (a->verdict != b->verdict)
        return (int)b->verdict - (int)a->verdict;
    return (largest_gpu_change(a) < largest_gpu_change(b)) -
           (largest_gpu_change(a) > largest_gpu_change(b));
}

static void cannot_judge(Comparison *comparison, char *why)
{
    g_ptr_array_add(comparison->remarks, why);
    comparison->verdict_on_files = VERDICT_UNJUDGED;
    comparison->verdict = MAX(comparison->verdict, VERDICT_UNJUDGED);
}

static bool rule_is_used(const Rule *rule, const GPtrArray *cases)
{
    for (guint i = 0; i < cases->len; i++) {
        const CaseResult *item = cases->pdata[i];
        for (guint j = 0; j < item->cells->len; j += item->ranks) {
            const Cell *cell = &g_array_index(item->cells, Cell, j);
            if (!cell_is_setup(cell) && cell->status == STATUS_OK &&
                rule_covers(rule, item->bench, cell->step))
                return true;
        }
    }
    return false;
}

/* A budget with a mistyped name could never fail. */
static void find_unused_rules(Comparison *comparison, const GPtrArray *cases, const Rules *rules)
{
    for (guint i = 0; i < rules_count(rules); i++) {
        const Rule *rule = rules_at(rules, i);
        if (rule_is_used(rule, cases))
            continue;
        char *remark = g_strdup_printf(
            "%s: no step of this run matches, but for any that were skipped.", rule->origin);
        if (rule->kind == RULE_BUDGET)
            cannot_judge(comparison, remark);
        else
            g_ptr_array_add(comparison->remarks, remark);
    }
}

/* A cut shows in one case only, which need not be among those that were judged. */
static void find_cut(Comparison *comparison, const Results *results)
{
    for (guint i = 0; i < results->cases->len; i++) {
        const CaseResult *item = results->cases->pdata[i];
        if (!item->gap)
            continue;
        cannot_judge(
            comparison,
            g_strdup_printf("%s is not whole: the case on line %u has %s. Was it cut short?",
                            results->source, g_array_index(item->cells, Cell, 0).line, item->gap));
        return;
    }
}

static void conclude(Comparison *comparison, const Results *current)
{
    bool compared = false;
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i];
        comparison->verdict = MAX(comparison->verdict, judgement->verdict);
        compared |= judgement->compared;
    }
    g_ptr_array_sort(comparison->judgements, compare_gravity);
    if (!compared && comparison->verdict == VERDICT_PASS)
        cannot_judge(comparison, g_strdup("There is nothing to compare."));
    if (results_are_partial(current))
        cannot_judge(comparison,
                     g_strdup_printf("%s is from a sweep that did not finish.", current->source));
}

Comparison *comparison_new(const Results *baseline, const Results *current, const Rules *rules,
                           GError **error)
{
    g_autoptr(GPtrArray) before =
        baseline ? select_cases(baseline, rules->from, error) : g_ptr_array_new();
    g_autoptr(GPtrArray) now = before ? select_cases(current, rules->to, error) : NULL;
    if (!now)
        return NULL;

    Comparison *comparison = g_new0(Comparison, 1);
    comparison->judgements = g_ptr_array_new_with_free_func((GDestroyNotify)judgement_free);
    comparison->remarks = g_ptr_array_new_with_free_func(g_free);
    if (before->len && now->len) {
        g_autoptr(GHashTable) held_against = judge_current(comparison, before, now, rules);
        find_missing(comparison, before, now, held_against);
    }
    for (guint i = 0; !baseline && i < now->len; i++) {
        g_ptr_array_add(comparison->judgements, judgement_new(NULL, now->pdata[i]));
        judge_alone(comparison->judgements->pdata[i], rules);
    }
    find_unused_rules(comparison, now, rules);
    conclude(comparison, current);
    if (baseline && baseline != current)
        find_cut(comparison, baseline);
    find_cut(comparison, current);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->judgements);
    g_ptr_array_unref(comparison->remarks);
    g_free(comparison);
}

ExitCode comparison_exit_code(const Comparison *comparison)
{
    static const ExitCode codes[] = {[VERDICT_PASS] = EXIT_DONE,
                                     [VERDICT_UNJUDGED] = EXIT_BAD_INPUT,
                                     [VERDICT_STALE] = EXIT_REGRESSION,
                                     [VERDICT_REGRESSED] = EXIT_REGRESSION};
    return codes[comparison->verdict];
}

void comparison_count(const Comparison *comparison, int counts[VERDICTS])
{
    memset(counts, 0, VERDICTS * sizeof *counts);
    for (guint i = 0; i < comparison->judgements->len; i++)
        counts[((const Judgement *)comparison->judgements->pdata[i])->verdict]++;
}
