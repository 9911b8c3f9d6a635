/* Tells a one-time cost from a plateau from steady growth. docs/leaks.md gives the method. */
#pragma once

#include "results/results.h"

typedef enum { TREND_FLAT, TREND_ONE_TIME, TREND_PLATEAU, TREND_GROWTH } TrendKind;

typedef struct {
    TrendKind kind;
    int64_t settled;  /* one-time or plateau: how far the level rose */
    int settled_at;   /* and the cycle after which it had */
    double per_cycle; /* growth */
} Trend;

/*
 * `levels` has the rise since the loop began, after each of `cycles` cycles, of which there are at
 * least 8. A change smaller than `resolution` is noise.
 */
Trend trend_of(const int64_t *levels, int cycles, int64_t resolution);

/* The least growth per cycle that trend_of() is sure to see. */
double trend_sensitivity(int cycles, int64_t resolution);

/* The seq of each `cycle` step, as ints; none if the case has no loop that can be judged. */
GArray *leaks_find_cycles(const CaseResult *item);

/* Whether any of the cases has a loop that was judged for leaks, and that leaks. */
bool leaks_found(const GPtrArray *cases);

/* Appends the verdict on each such loop. `calls_per_cycle`, which may be NULL, gives a count or 0.
 */
void leaks_write(const GPtrArray *cases, int (*calls_per_cycle)(const CaseResult *), GString *out);

/* A line for each metric that leaks in the case's judged loop, if it has one. */
GStrv leaks_describe(const CaseResult *item);

/* The same with what settles, or how much a clean loop would have shown. */
GStrv leaks_findings(const CaseResult *item);

bool leaks_metric_grows(const CaseResult *item, Metric metric);
