#include "gate/catalog.h"

#include "model/release.h"
#include "results/levels.h"

#include <string.h>

static guint hash_on_any_fabric(gconstpointer key)
{
    CaseKey plain = case_key_on_any_fabric(key);
    return case_key_hash(&plain);
}

static gboolean equal_on_any_fabric(gconstpointer left, gconstpointer right)
{
    CaseKey a = case_key_on_any_fabric(left);
    CaseKey b = case_key_on_any_fabric(right);
    return case_key_equal(&a, &b);
}

static bool add(Catalog *catalog, const CaseResult *item, GError **error)
{
    const CaseResult *other = catalog_find(catalog, &item->key, item->label);
    if (other && !case_key_equal(&other->key, &item->key))
        return fail(error, EXIT_BAD_INPUT,
                    "--ignore fabric cannot tell '%s' from '%s'; give each a file of its own",
                    case_key_title(&other->key, other->label),
                    case_key_title(&item->key, item->label));
    GTree *group = g_hash_table_lookup(catalog, &item->key);
    if (!group) {
        group = g_tree_new((GCompareFunc)strcmp);
        g_hash_table_insert(catalog, (CaseKey *)&item->key, group);
    }
    /* A page's files may have a case twice. The later one counts. */
    g_tree_insert(group, (char *)item->label, (CaseResult *)item);
    return true;
}

Catalog *catalog_new(const GPtrArray *cases, bool any_fabric, GError **error)
{
    g_autoptr(Catalog) catalog = g_hash_table_new_full(
        any_fabric ? hash_on_any_fabric : case_key_hash,
        any_fabric ? equal_on_any_fabric : case_key_equal, NULL, (GDestroyNotify)g_tree_unref);
    for (guint i = 0; i < cases->len; i++) {
        if (!add(catalog, cases->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&catalog);
}

const CaseKey *catalog_key(Catalog *catalog, const CaseKey *key)
{
    gpointer own = NULL;
    return g_hash_table_lookup_extended(catalog, key, &own, NULL) ? own : NULL;
}

const CaseResult *catalog_find(Catalog *catalog, const CaseKey *key, const char *label)
{
    GTree *group = g_hash_table_lookup(catalog, key);
    return group ? g_tree_lookup(group, label) : NULL;
}

static bool parse_decimal(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return g_ascii_isdigit(*text) && !*end;
}

const char *catalog_respelling(Catalog *catalog, const CaseResult *item)
{
    GTree *group = g_hash_table_lookup(catalog, &item->key);
    double number = 0;
    if (!group || !parse_decimal(item->label, &number) ||
        catalog_find(catalog, &item->key, item->label))
        return NULL;
    for (GTreeNode *node = g_tree_node_first(group); node; node = g_tree_node_next(node)) {
        const char *other = g_tree_node_key(node);
        double its = 0;
        if (parse_decimal(other, &its) && its == number)
            return other;
    }
    return NULL;
}

/* 2 for the same build, 1 for the same CUDA flavour. */
static int likeness(const CaseResult *item, const CaseResult *current)
{
    const char *build = case_first_facts(item)->build;
    const char *wanted = case_first_facts(current)->build;
    return g_str_equal(build, wanted) + (strncmp(build, wanted, strcspn(wanted, ".")) == 0);
}

/* Negative when `a` is the better baseline for `current`. The order of the rows never decides. */
static int compare_fitness(const CaseResult *a, const CaseResult *b, const CaseResult *current)
{
    /* A release that could not run the case has nothing to hold another to. */
    int order = case_is_skipped(current) ? 0 : case_is_skipped(a) - case_is_skipped(b);
    bool a_is_newer = version_compare(case_version(a), case_version(current)) > 0;
    bool b_is_newer = version_compare(case_version(b), case_version(current)) > 0;
    if (!order)
        order = a_is_newer - b_is_newer;
    if (!order)
        order = (a_is_newer ? 1 : -1) * version_compare(case_version(a), case_version(b));
    if (!order)
        order = likeness(b, current) - likeness(a, current);
    return order ? order : strcmp(a->label, b->label);
}

const CaseResult *catalog_baseline_for(Catalog *catalog, const CaseResult *current)
{
    GTree *group = g_hash_table_lookup(catalog, &current->key);
    const CaseResult *same = catalog_find(catalog, &current->key, current->label);
    if (!group ||
        (same && (!case_is_whole(same) || case_has_started(same) || case_is_skipped(current))))
        return same;
    const CaseResult *best = g_tree_node_value(g_tree_node_first(group));
    for (GTreeNode *node = g_tree_node_first(group); node; node = g_tree_node_next(node)) {
        const CaseResult *other = g_tree_node_value(node);
        best = compare_fitness(other, best, current) < 0 ? other : best;
    }
    return best;
}
