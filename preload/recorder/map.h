/* A hash table of structs, by their first member, a uint64_t. The caller holds its lock. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct Node **buckets;
    size_t size, count;
    struct Node *spare; /* not in use: all entries have one size */
} Map;

/* An entry for what has a number in the file. */
typedef struct {
    uint64_t key;
    int number;
} Numbered;

void *map_find(const Map *map, uint64_t key);

/* The one that is there, or else a new one of zeros. NULL when the heap is full. */
void *map_add(Map *map, uint64_t key, size_t size);
void map_remove(Map *map, void *entry);

/* The entry after this one, or after NULL the first. NULL at the end. */
void *map_next(const Map *map, const void *entry);

/* Each bit of either moves many of the result's. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/*
 * A table with no lock has levels, each twice the one before, and a key takes the first free one of
 * its places. So a job's few hundred keys share a few pages, which stay in the processor's caches.
 */
#define FIRST_LEVEL 256
#define LEVELLED_SLOTS 131072

/* The slot that has those bits of the hash, or else the one that it would take. */
static inline atomic_uint_least64_t *levelled_find(atomic_uint_least64_t *table, uint64_t hash,
                                                   uint64_t bits)
{
    for (size_t level = FIRST_LEVEL;; level *= 2) {
        atomic_uint_least64_t *slot = &table[level + (hash_mix(hash, level) & (level - 1))];
        uint64_t there = *slot;
        if (!there || !((there ^ hash) & bits) || 2 * level == LEVELLED_SLOTS)
            return slot;
    }
}
