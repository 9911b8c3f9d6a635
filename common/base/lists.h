/* A hash table from each key to the GPtrArray of the items that were added under it. */
#pragma once

#include <glib.h>

/* It owns the lists, and not their items. */
GHashTable *lists_new(GHashFunc hash, GEqualFunc equal, GDestroyNotify free_key);

/* Takes the key. `order`, unless it is NULL, gets each list when that is new. */
void lists_add(GHashTable *lists, gconstpointer key, gpointer item, GPtrArray *order);
