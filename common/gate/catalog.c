#include "gate/catalog.h"

#include "model/release.h"
#include "results/levels.h"

#include <string.h>

struct Catalog {
    bool any_fabric;
    GHashTable *groups; /* maps each key to a tree, which maps each of its labels to a Listing */
};

static CaseKey key_in(const Catalog *catalog, const CaseKey *key)
{
    return catalog->any_fabric ? case_key_on_any_fabric(key) : *key;
}

static GTree *group_of(const Catalog *catalog, const CaseKey *key)
{
    CaseKey wanted = key_in(catalog, key);
    return g_hash_table_lookup(catalog->groups, &wanted);
}

/* A case, and what the choice of a baseline goes by. */
typedef struct {
    const CaseResult *item;
    const char *build;
    Version version;
    bool is_skipped;
} Listing;

static Listing listing_of(const CaseResult *item)
{
    return (Listing){item, case_first_facts(item)->build, case_version(item),
                     case_is_skipped(item)};
}

static int compare_labels(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static bool add(Catalog *catalog, const CaseResult *item, GError **error)
{
    const CaseResult *other = catalog_find(catalog, &item->key, item->label);
    if (other && !case_key_equal(&other->key, &item->key)) {
        g_autofree char *first = case_key_title(&other->key, other->label);
        g_autofree char *second = case_key_title(&item->key, item->label);
        return fail(error, EXIT_BAD_INPUT,
                    "--ignore fabric cannot tell '%s' from '%s'; give each a file of its own",
                    first, second);
    }
    GTree *group = group_of(catalog, &item->key);
    if (!group) {
        CaseKey key = key_in(catalog, &item->key);
        group = g_tree_new_full(compare_labels, NULL, NULL, g_free);
        g_hash_table_insert(catalog->groups, g_memdup2(&key, sizeof key), group);
    }
    /* A page's files may have a case twice. The later one counts. */
    Listing listing = listing_of(item);
    g_tree_insert(group, (char *)item->label, g_memdup2(&listing, sizeof listing));
    return true;
}

Catalog *catalog_new(const GPtrArray *cases, bool any_fabric, GError **error)
{
    g_autoptr(Catalog) catalog = g_new(Catalog, 1);
    catalog->any_fabric = any_fabric;
    catalog->groups =
        g_hash_table_new_full(case_key_hash, case_key_equal, g_free, (GDestroyNotify)g_tree_unref);
    for (guint i = 0; i < cases->len; i++) {
        if (!add(catalog, cases->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&catalog);
}

void catalog_free(Catalog *catalog)
{
    if (!catalog)
        return;
    g_hash_table_unref(catalog->groups);
    g_free(catalog);
}

const CaseKey *catalog_key(const Catalog *catalog, const CaseKey *key)
{
    GTree *group = group_of(catalog, key);
    const Listing *first = group ? g_tree_node_value(g_tree_node_first(group)) : NULL;
    return first ? &first->item->key : NULL;
}

const CaseResult *catalog_find(const Catalog *catalog, const CaseKey *key, const char *label)
{
    GTree *group = group_of(catalog, key);
    const Listing *listing = group ? g_tree_lookup(group, label) : NULL;
    return listing ? listing->item : NULL;
}

static bool parse_decimal(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return g_ascii_isdigit(*text) && !*end;
}

const char *catalog_respelling(const Catalog *catalog, const CaseResult *item)
{
    GTree *group = group_of(catalog, &item->key);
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
static int likeness(const Listing *listing, const Listing *current)
{
    return g_str_equal(listing->build, current->build) +
           (strncmp(listing->build, current->build, strcspn(current->build, ".")) == 0);
}

/* Negative when `a` is the better baseline for `current`. The order of the rows never decides. */
static int compare_fitness(const Listing *a, const Listing *b, const Listing *current)
{
    /* A release that could not run the case has nothing to hold another to. */
    int order = current->is_skipped ? 0 : a->is_skipped - b->is_skipped;
    bool a_is_newer = version_compare(a->version, current->version) > 0;
    bool b_is_newer = version_compare(b->version, current->version) > 0;
    if (!order)
        order = a_is_newer - b_is_newer;
    if (!order)
        order = (a_is_newer ? 1 : -1) * version_compare(a->version, b->version);
    if (!order)
        order = likeness(b, current) - likeness(a, current);
    return order ? order : strcmp(a->item->label, b->item->label);
}

const CaseResult *catalog_baseline_for(const Catalog *catalog, const CaseResult *current)
{
    GTree *group = group_of(catalog, &current->key);
    const CaseResult *same = catalog_find(catalog, &current->key, current->label);
    if (!group ||
        (same && (!case_is_whole(same) || case_has_started(same) || case_is_skipped(current))))
        return same;
    Listing wanted = listing_of(current);
    const Listing *best = g_tree_node_value(g_tree_node_first(group));
    for (GTreeNode *node = g_tree_node_first(group); node; node = g_tree_node_next(node)) {
        const Listing *other = g_tree_node_value(node);
        best = compare_fitness(other, best, &wanted) < 0 ? other : best;
    }
    return best->item;
}
