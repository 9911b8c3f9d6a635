/* Sorting figures. The gate sorts the ranks of every step and metric, and qsort() is too slow. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* -1, 0 or 1, as a comparison function returns. A difference could overflow its int. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Smallest first, in linear time. */
void sort_values(int64_t *values, size_t count);

/* For sorting an array of int. */
static inline int compare_ints(const void *a, const void *b)
{
    return ORDER_OF(*(const int *)a, *(const int *)b);
}
