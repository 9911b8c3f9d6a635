/* The gate's finding on one case. It holds no layout: writers make reports from it. */
#pragma once

#include "gate/rules.h"
#include "results/figures.h"
#include "tables/leaks.h"

/* The verdict on several things is the largest of theirs. */
typedef enum {
    VERDICT_PASS,
    VERDICT_SKIPPED, /* some of its work was not measured, and that is excused; only of a case */
    VERDICT_UNJUDGED,
    VERDICT_STALE, /* better than the baseline, where that must be accepted first */
    VERDICT_REGRESSED,
    VERDICTS,
} Verdict;

/* The furthest that a metric went over a budget, or over its tolerance under one rule. */
typedef struct {
    Metric metric;
    const Cell *from; /* the first step of a loop; NULL for the level held since the set-up */
    const Cell *to;
    int64_t baseline, current;
    const Rule *budget; /* if so, `baseline` is its limit */
    int64_t allowed;    /* the most that it could have risen by */
    bool is_peak;       /* `to` is then where the current run has that */
} Breach;

/* How much the gap to the baseline moved across all steps of one name, on the worst rank. */
typedef struct {
    Metric metric;
    const char *step;
    StepKind kind;
    int items; /* how many steps have the name */
    int64_t total;
    int64_t first; /* the part of that at the first of them */
    bool *ranks;   /* NULL when the readings cannot name any */
} Change;

/* One side's figures, of GPU memory. Any may be UNKNOWN. */
typedef struct {
    int64_t peak_bytes, headroom_bytes;
    int64_t item_bytes[ITEM_KINDS];
} Headline;

typedef struct {
    const CaseResult *baseline, *current; /* either may be NULL */
    const CaseResult *subject;            /* the current one, if there is one */
    Verdict verdict;
    bool compared;      /* some figure was held against the baseline's */
    GPtrArray *remarks; /* what is missing or failed, or why something cannot be judged */
    const char *reason; /* the last of those that raised the verdict, or NULL */
    GArray *breaches;   /* of Breach */
    GArray *changes;    /* of Change: by metric, then largest first */
    LeakVerdict *leaks; /* on the current one, if it has a loop to judge */
    bool fails_on_leak[METRICS];
    bool skips_more; /* it skipped a step that the baseline ran */
    bool is_of_peak; /* nothing else was judged */
    Headline before, now;
} Judgement;

/* A step that is ok in both cases, by its seq in each. */
typedef struct {
    int baseline, current;
} StepPair;

Judgement *judgement_new(const CaseResult *baseline, const CaseResult *current);
void judgement_free(Judgement *judgement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, judgement_free)

/* Adds a remark, and raises the verdict to at least this one. */
void judgement_remark(Judgement *judgement, Verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Steps that are remarked on together, as a loop can have thousands. */
typedef struct {
    const Cell *first;
    int count;
} StepSet;

/* "step capture 3 and 7 more: WHAT: NOTE" and then `advice`, unless there are no steps. */
void judgement_remark_on_steps(Judgement *judgement, Verdict verdict, StepSet steps,
                               const char *what, const char *advice);

/* Makes it a regression, unless the breach has no `to`. */
void judgement_add_breach(Judgement *judgement, Breach breach);

/* Judges the current case by every rule. It need not have a baseline. */
void judge_case(Judgement *judgement, const Rules *rules);

/* Only holds one case's figures against the other's: no budget, leak or skip of both counts. */
void judge_pair(Judgement *judgement, const Rules *rules);

/* Applies the two rules to one metric over `pairs`, which all have a figure for it. */
void judge_metric(Judgement *judgement, const Rules *rules, Metric metric, const GArray *pairs);

/* Holds the GPU's peak to its tolerance. The case is unjudged if a side has none. */
void judge_peak(Judgement *judgement, const Rules *rules);

/* Adds the Changes of one metric, whose breaches are known. */
void blame_steps(Judgement *judgement, Metric metric, const GArray *pairs);

/* The first of the metric, or NULL. */
const Breach *judgement_breach(const Judgement *judgement, Metric metric);

/* The ranks, from that with the least of `values` to that with the most. Ties keep their order. */
int *ranks_by_value(const int64_t *values, int ranks);
