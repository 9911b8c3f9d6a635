/* For comparison functions. */
#pragma once

#include <stdint.h>

/* -1, 0 or 1, as a comparison function returns. A difference could overflow its int. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* These two sort numbers, or structs by their first member. */
static inline int compare_ints(const void *a, const void *b)
{
    return ORDER_OF(*(const int *)a, *(const int *)b);
}

static inline int compare_int64s(const void *a, const void *b)
{
    return ORDER_OF(*(const int64_t *)a, *(const int64_t *)b);
}
