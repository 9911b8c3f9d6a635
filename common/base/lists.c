#include "base/lists.h"

GHashTable *lists_new(GHashFunc hash, GEqualFunc equal, GDestroyNotify free_key)
{
    return g_hash_table_new_full(hash, equal, free_key, (GDestroyNotify)g_ptr_array_unref);
}

void lists_add(GHashTable *lists, gconstpointer key, gpointer item, GPtrArray *order)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    list = list ? g_ptr_array_ref(list) : g_ptr_array_new();
    g_hash_table_insert(lists, (gpointer)key, list);
    g_ptr_array_add(list, item);
    if (order && list->len == 1)
        g_ptr_array_add(order, list);
}
