/* The driver's calls that can move memory, and what their arguments are. */
#pragma once

#include "sensors/cupti.h"

/* Where a call's arguments say what it is about. Its first is `address`, or a pointer to it. */
typedef enum {
    ALLOCATES,      /* (&address, size) */
    ALLOCATES_HOST, /* likewise */
    CREATES,        /* (&handle, size, &properties) */
    MAPS,           /* (address, size, offset, handle) */
    CONTINUES,      /* (address) */
    FREES,          /* (address or handle) */
    MAY_ALLOCATE,
    IMPORTS, /* (&handle) */
} Role;

/* False for a call that is not watched. */
bool watched_role(const char *function, Role *role);

/* The same number for the launches of one kernel, or for queries of it; 0 for other calls. */
uint64_t watched_kernel_use(const CuptiCall *call);
