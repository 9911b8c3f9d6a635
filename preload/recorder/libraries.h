/* The libraries that are loaded, and whose allocations each one makes. */
#pragma once

#include "model/recording.h"

#include <link.h>

/* It is valid while the library stays loaded. */
typedef struct {
    const char *path; /* "" for the program */
    uintptr_t base;
    const ElfW(Phdr) * segments;
    int segment_count;
    Owner owner;      /* OWNERS for one that only passes calls on */
    const char *name; /* the owner's, such as "PyTorch" */
} Library;

/* The one that holds an address. Its path is NULL if none does. */
Library library_at(uintptr_t address);

/* By its name, or because a worker was told to load it. */
bool path_is_of_nccl(const char *path);

/* Locked. Its number in the file, or 0 when there are too many. */
int library_number(const Library *library);
