/* Structs by their first member, a uint64_t. All is locked. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *root;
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

/* NULL if it is empty. */
void *map_any(const Map *map);
