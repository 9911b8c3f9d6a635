#include "map.h"

#include "base/sort.h"
#include "journal.h"

#include <search.h>
#include <stdlib.h>

static int compare_keys(const void *left, const void *right)
{
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

void *map_find(const Map *map, uint64_t key)
{
    void *const *node = tfind(&key, &map->root, compare_keys);
    return node ? *node : NULL;
}

void *map_add(Map *map, uint64_t key, size_t size)
{
    uint64_t *entry = map_find(map, key);
    if (entry)
        return entry;
    entry = calloc(1, size);
    if (entry) {
        *entry = key;
        if (tsearch(entry, &map->root, compare_keys))
            return entry;
    }
    free(entry);
    journal_give_up("the heap is full");
    return NULL;
}

void map_remove(Map *map, void *entry)
{
    if (entry)
        tdelete(entry, &map->root, compare_keys);
    free(entry);
}

/* A node starts with its entry. */
void *map_any(const Map *map)
{
    return map->root ? *(void *const *)map->root : NULL;
}
