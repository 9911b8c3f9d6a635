/* For comparison functions. */
#pragma once

/* -1, 0 or 1, as a comparison function returns. A difference could overflow its int. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* For sorting an array of int. */
static inline int compare_ints(const void *a, const void *b)
{
    return ORDER_OF(*(const int *)a, *(const int *)b);
}
