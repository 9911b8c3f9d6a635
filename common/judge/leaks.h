/* Tells a one-time cost from a plateau from steady growth. docs/leaks.md gives the method. */
#pragma once

#include "results/results.h"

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

/* The ranks on which one metric has one kind of trend. */
typedef struct {
    Metric metric;
    Trend worst;
    bool *ranks;        /* NULL when the readings cannot name any */
    double cycles_left; /* until the GPU is full, where its memory grows; else NAN */
} LeakFinding;

/* Gravest first. */
typedef enum { LEAK_FOUND, LEAK_UNJUDGED, LEAK_NONE, LEAK_OUTCOMES } LeakOutcome;

typedef struct {
    const CaseResult *item;
    LeakOutcome outcome;
    GArray *ends;     /* the seq of each `cycle` step, as ints; none if no loop can be judged */
    int calls;        /* in a cycle that is nothing but calls, else 0 */
    GArray *findings; /* of LeakFinding: by metric, and then gravest first */
    bool known[METRICS];
    bool rising[METRICS]; /* on some rank */
    bool lacks_steps;     /* some step up to the loop's end was skipped */
} LeakVerdict;

/* For any case. */
LeakVerdict *leak_verdict_new(const CaseResult *item);
void leak_verdict_free(LeakVerdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeakVerdict, leak_verdict_free)

/* Whether the loop shows the metric to keep growing, or shows it not to. */
bool leak_verdict_settles(const LeakVerdict *verdict, Metric metric);

/* NULL unless the metric has that kind of trend on some rank. */
const LeakFinding *leak_verdict_finding(const LeakVerdict *verdict, Metric metric, TrendKind kind);

/* NULL unless the metric keeps growing. */
const LeakFinding *leak_verdict_growth(const LeakVerdict *verdict, Metric metric);

/* Whether any of the CaseResults leaks. */
bool leaks_found(const GPtrArray *cases);
