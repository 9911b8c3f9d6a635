#include "map.h"

#include "journal.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SIZE 1024
#define SLAB_NODES 64

typedef struct Node {
    struct Node *next;
    uint64_t entry[]; /* starts with its key */
} Node;

static size_t bucket_of(const Map *map, uint64_t key)
{
    return hash_mix(0, key) & (map->size - 1);
}

/* The link to that key's node, or the empty one that ends its bucket. */
static Node **find_link(const Map *map, uint64_t key)
{
    Node **link = &map->buckets[bucket_of(map, key)];
    while (*link && (*link)->entry[0] != key)
        link = &(*link)->next;
    return link;
}

void *map_find(const Map *map, uint64_t key)
{
    Node *node = map->size ? *find_link(map, key) : NULL;
    return node ? node->entry : NULL;
}

static void link_node(Map *map, Node *node)
{
    Node **bucket = &map->buckets[bucket_of(map, node->entry[0])];
    node->next = *bucket;
    *bucket = node;
    map->count++;
}

static bool grow(Map *map)
{
    size_t size = map->size ? 2 * map->size : FIRST_SIZE;
    Map larger = {calloc(size, sizeof(Node *)), size, 0, map->spare};
    if (!larger.buckets)
        return false;
    for (size_t i = 0; i < map->size; i++) {
        for (Node *node = map->buckets[i], *next = NULL; node; node = next) {
            next = node->next;
            link_node(&larger, node);
        }
    }
    free(map->buckets);
    *map = larger;
    return true;
}

static void keep_spare(Map *map, Node *node)
{
    node->next = map->spare;
    map->spare = node;
}

/* One at a time, nodes would lie all over the job's heap, and each would cost a cache miss. */
static Node *new_node(Map *map, size_t size)
{
    char *slab = map->spare ? NULL : calloc(SLAB_NODES, sizeof(Node) + size);
    for (size_t i = 0; slab && i < SLAB_NODES; i++)
        keep_spare(map, (Node *)(void *)(slab + i * (sizeof(Node) + size)));
    Node *node = map->spare;
    map->spare = node ? node->next : NULL;
    return node;
}

void *map_add(Map *map, uint64_t key, size_t size)
{
    void *entry = map_find(map, key);
    if (entry)
        return entry;
    Node *node = map->count < map->size || grow(map) ? new_node(map, size) : NULL;
    if (!node) {
        journal_give_up("the heap is full");
        return NULL;
    }
    memset(node->entry, 0, size);
    node->entry[0] = key;
    link_node(map, node);
    return node->entry;
}

void map_remove(Map *map, void *entry)
{
    Node **link = entry ? find_link(map, *(uint64_t *)entry) : NULL;
    Node *node = link ? *link : NULL;
    if (!node)
        return;
    *link = node->next;
    map->count--;
    keep_spare(map, node);
}

void *map_next(const Map *map, const void *entry)
{
    const uint64_t *key = entry;
    Node *node = key ? ((const Node *)entry - 1)->next : NULL;
    for (size_t i = key ? bucket_of(map, *key) + 1 : 0; !node && i < map->size; i++)
        node = map->buckets[i];
    return node ? node->entry : NULL;
}
