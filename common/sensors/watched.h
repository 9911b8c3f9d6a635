/* The driver's calls that can move memory, and what their arguments are. */
#pragma once

#include "sensors/cupti.h"
#include "sensors/repeats.h"

/* Where a call's arguments say what it is about. Its first is `address`, or a pointer to it. */
typedef enum {
    ALLOCATES,      /* (&address, size) */
    ALLOCATES_HOST, /* likewise */
    CREATES,        /* (&handle, size, &properties) */
    MAPS,           /* (address, size, offset, handle) */
    CONTINUES,      /* (address) */
    FREES,          /* (address) */
    UNMAPS,         /* (address, size) */
    RELEASES,       /* (handle) */
    MAY_ALLOCATE,
    IMPORTS, /* (&handle) */
} Role;

typedef struct {
    const char *prefix; /* of the function's name */
    Role role;
    RepeatKind repeat;
    int kernel_argument; /* for REPEAT_KERNEL_USE */
} Watched;

/* NULL for a function that is not watched. */
const Watched *watched_find(const char *function);

/* The same number for the launches of one kernel, and another for each kind of query of it. */
uint64_t watched_kernel_use(const Watched *watched, const CuptiCall *call);
