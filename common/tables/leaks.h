/* The verdict on a leak loop, from the trend of each metric on each rank. */
#pragma once

#include "model/trend.h"
#include "results/results.h"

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
