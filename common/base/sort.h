/* Sorting figures. The gate sorts the ranks of every step and metric, and qsort() is too slow. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Smallest first, in linear time. */
void sort_values(int64_t *values, size_t count);
