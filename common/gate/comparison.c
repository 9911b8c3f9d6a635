#include "gate/comparison.h"

#include "base/text.h"
#include "library/release.h"
#include "results/levels.h"
#include "results/output.h"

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

/* Maps each key to its cases, one per label. */
static GHashTable *group_by_key(const GPtrArray *cases)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < cases->len; i++) {
        CaseResult *item = cases->pdata[i];
        if (!g_hash_table_contains(groups, item->key))
            g_hash_table_insert(groups, (char *)item->key, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, item->key), item);
    }
    return groups;
}

static const CaseResult *with_label(const GPtrArray *group, const char *label)
{
    for (guint i = 0; group && i < group->len; i++) {
        const CaseResult *item = group->pdata[i];
        if (g_str_equal(item->label, label))
            return item;
    }
    return NULL;
}

static Version version_of(const CaseResult *item)
{
    Version version;
    if (version_parse(item->label, &version) || version_parse(item->nccl, &version))
        return version;
    return (Version){0};
}

static const char *build_of(const CaseResult *item)
{
    return g_array_index(item->cells, Cell, 0).facts->build;
}

/* 2 for the same build, 1 for the same CUDA flavour. */
static int likeness(const CaseResult *item, const CaseResult *current)
{
    const char *build = build_of(current);
    return g_str_equal(build_of(item), build) +
           (strncmp(build_of(item), build, strcspn(build, ".")) == 0);
}

/* Negative when `a` is the better baseline for `current`. The order of the rows never decides. */
static int compare_fitness(const CaseResult *a, const CaseResult *b, const CaseResult *current)
{
    /* A release that could not run the case has nothing to hold another to. */
    int order = case_is_skipped(current) ? 0 : case_is_skipped(a) - case_is_skipped(b);
    bool a_is_newer = version_compare(version_of(a), version_of(current)) > 0;
    bool b_is_newer = version_compare(version_of(b), version_of(current)) > 0;
    if (!order)
        order = a_is_newer - b_is_newer;
    if (!order)
        order = (a_is_newer ? 1 : -1) * version_compare(version_of(a), version_of(b));
    if (!order)
        order = likeness(b, current) - likeness(a, current);
    return order ? order : strcmp(a->label, b->label);
}

/* The nearest version that is no newer, else the oldest. */
static const CaseResult *nearest_baseline(const GPtrArray *group, const CaseResult *current)
{
    const CaseResult *best = NULL;
    for (guint i = 0; group && i < group->len; i++) {
        if (!best || compare_fitness(group->pdata[i], best, current) < 0)
            best = group->pdata[i];
    }
    return best;
}

/* Judges each current case. Returns, per baseline label, the current labels held against it. */
static GHashTable *judge_current(Comparison *comparison, const GPtrArray *baseline,
                                 const GPtrArray *current, const Rules *rules)
{
    g_autoptr(GHashTable) groups = group_by_key(baseline);
    GHashTable *heirs =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_tree_unref);
    for (guint i = 0; i < current->len; i++) {
        const CaseResult *item = current->pdata[i];
        const GPtrArray *group = g_hash_table_lookup(groups, item->key);
        const CaseResult *twin = with_label(baseline, item->label) ? with_label(group, item->label)
                                                                   : nearest_baseline(group, item);
        Judgement *judgement = judgement_new(twin, item);
        judge_case(judgement, rules);
        g_ptr_array_add(comparison->judgements, judgement);
        if (!twin)
            continue;
        if (!g_hash_table_contains(heirs, twin->label))
            g_hash_table_insert(heirs, (char *)twin->label, string_set_new());
        string_set_add(g_hash_table_lookup(heirs, twin->label), item->label);
    }
    return heirs;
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
                         const GPtrArray *current, GHashTable *heirs)
{
    g_autoptr(GHashTable) groups = group_by_key(current);
    g_autoptr(StringSet) unused = string_set_new();
    for (guint i = 0; i < baseline->len; i++) {
        const CaseResult *item = baseline->pdata[i];
        const GPtrArray *group = g_hash_table_lookup(groups, item->key);
        StringSet *labels = g_hash_table_lookup(heirs, item->label);
        if (!group) {
            add_missing(comparison, item, "");
        } else if (!labels) {
            string_set_add(unused, item->label);
        } else {
            for (GTreeNode *node = g_tree_node_first(labels); node; node = g_tree_node_next(node)) {
                if (!with_label(group, g_tree_node_key(node)))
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
    if (g_regex_match_simple("\\" PARTIAL_SUFFIX "(\\.[0-9]+)?$", current->source, G_REGEX_RAW, 0))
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
        g_autoptr(GHashTable) heirs = judge_current(comparison, before, now, rules);
        find_missing(comparison, before, now, heirs);
    }
    for (guint i = 0; !baseline && i < now->len; i++) {
        g_ptr_array_add(comparison->judgements, judgement_new(NULL, now->pdata[i]));
        judge_alone(comparison->judgements->pdata[i], rules);
    }
    find_unused_rules(comparison, now, rules);
    conclude(comparison, current);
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
