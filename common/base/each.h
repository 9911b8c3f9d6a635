/* Loops over GLib's arrays, which may be NULL, and trees. `item` points to each element in turn. */
#pragma once

#include <glib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type, and `item` is declared. */
#define FOR_EACH_AT(type, item, array, element)                                                    \
    for (guint item##_place = 0, item##_once = 1; item##_once; item##_once = 0)                    \
        for (type *item = NULL; (array) && item##_place < (array)->len && (item = (element), 1);   \
             item##_place++)

#define FOR_EACH_KEY(key, tree)                                                                    \
    for (GTreeNode *key##_node = g_tree_node_first(tree); key##_node; key##_node = NULL)           \
        for (const char *key = NULL; key##_node && (key = g_tree_node_key(key##_node));            \
             key##_node = g_tree_node_next(key##_node))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Of a GPtrArray, and of a GArray. */
#define FOR_EACH(type, item, array) FOR_EACH_AT (type, item, array, (array)->pdata[item##_place])
#define FOR_EACH_IN(type, item, array)                                                             \
    FOR_EACH_AT (type, item, array, &g_array_index(array, type, item##_place))
