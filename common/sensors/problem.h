/* Why a sensor failed. It needs no heap, as it may be in another program's process. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char text[512];
} Problem;

/* Yields false, for `return`. */
#define problem_set(problem, ...)                                                                  \
    (snprintf((problem)->text, sizeof(problem)->text, __VA_ARGS__), false)
