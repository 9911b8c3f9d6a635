#include "model/key.h"

#include "base/sort.h"
#include "base/text.h"
#include "model/fabric.h"

#include <string.h>

guint case_key_hash(gconstpointer key)
{
    const CaseKey *self = key;
    const char *texts[] = {self->bench, self->params, self->env, self->fabric};
    guint hash = (guint)self->ranks * 8191 + (guint)self->nodes;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        hash = hash * 1000003 + g_str_hash(texts[i]);
    return hash;
}

gboolean case_key_equal(gconstpointer left, gconstpointer right)
{
    const CaseKey *a = left;
    const CaseKey *b = right;
    return a->ranks == b->ranks && a->nodes == b->nodes && g_str_equal(a->params, b->params) &&
           g_str_equal(a->env, b->env) && g_str_equal(a->bench, b->bench) &&
           g_str_equal(a->fabric, b->fabric);
}

int case_key_compare(const CaseKey *a, const CaseKey *b)
{
    const int orders[] = {strverscmp(a->bench, b->bench), strverscmp(a->params, b->params),
                          strverscmp(a->env, b->env),     ORDER_OF(a->ranks, b->ranks),
                          ORDER_OF(a->nodes, b->nodes),   strcmp(a->fabric, b->fabric)};
    size_t first = 0;
    while (first + 1 < G_N_ELEMENTS(orders) && !orders[first])
        first++;
    return orders[first];
}

const char *case_key_title(const CaseKey *key, const char *label)
{
    g_autoptr(GString) title = g_string_new(label);
    const char *words[] = {key->bench, key->params, key->env};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_string_append_printf(title, "%s%s", title->len && *words[i] ? " " : "", words[i]);
    if (key->ranks)
        g_string_append_printf(title, ", %d rank%s", key->ranks, plural(key->ranks));
    if (key->nodes > 1)
        g_string_append_printf(title, " on %d nodes", key->nodes);
    if (!g_str_equal(key->fabric, fabrics[FABRIC_AUTO].name))
        g_string_append_printf(title, ", %s", key->fabric);
    return text_keep(title->str);
}

Words *case_key_settings(const CaseKey *key)
{
    g_autofree char *text =
        g_strdup_printf(key->nodes > 1 ? "%s %s ranks=%d nodes=%d" : "%s %s ranks=%d", key->params,
                        key->env, key->ranks, key->nodes);
    Words *settings = words_parse(text);
    words_set(settings, "fabric", key->fabric);
    return settings;
}

CaseKey case_key_on_any_fabric(const CaseKey *key)
{
    CaseKey plain = *key;
    plain.fabric = fabrics[FABRIC_AUTO].name;
    if (fabric_named(key->fabric)->node != NODE_IS_DESCRIBED)
        return plain;
    g_autoptr(Words) params = words_parse(key->params);
    g_tree_remove(params, "machine");
    g_tree_remove(params, "nodes");
    plain.params = words_format(params);
    plain.nodes = case_key_count(key, "nodes", 1);
    return plain;
}

int case_key_count(const CaseKey *key, const char *param, int fallback)
{
    g_autoptr(Words) params = words_parse(key->params);
    const char *text = words_get(params, param);
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : fallback;
}
