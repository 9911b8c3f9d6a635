/* Tells a one-time cost from a plateau from steady growth. docs/methods.md gives the method. */
#pragma once

#include <stdint.h>

typedef enum {
    TREND_FLAT,
    TREND_ONE_TIME,
    TREND_PLATEAU,
    TREND_RISING, /* it has not stopped, but the loop is too short to call that growth */
    TREND_GROWTH,
} TrendKind;

typedef struct {
    TrendKind kind;
    int64_t settled;  /* one-time or plateau: how far the level rose */
    int settled_at;   /* and the cycle after which it had */
    double per_cycle; /* rising or growth */
} Trend;

/*
 * `levels` has the rise since the loop began, after each of `cycles` cycles, of which there are at
 * least 8. A change smaller than `resolution` is noise.
 */
Trend trend_of(const int64_t *levels, int cycles, int64_t resolution);

/* The least growth per cycle that trend_of() is sure to see. */
double trend_sensitivity(int cycles, int64_t resolution);

/* The fewest cycles in which it is sure to see that growth, with some to spare. */
int trend_cycles_needed(double per_cycle, int64_t resolution);
