/* The gate's finding on one case. It holds no layout: writers make reports from it. */
#pragma once

#include "judge/gate/rules.h"

/* The verdict on several things is the largest of theirs. */
typedef enum {
    VERDICT_PASS,
    VERDICT_UNJUDGED,
    VERDICT_STALE, /* better than the baseline, where that must be accepted first */
    VERDICT_REGRESSED,
    VERDICTS,
} Verdict;

/* The furthest that a metric went over its tolerance, under one of the two rules, or over a budget.
 */
typedef struct {
    Metric metric;
    const Cell *from; /* the first step of a loop; NULL for the level held since the set-up */
    const Cell *to;
    int64_t baseline, current;
    const Rule *budget; /* if so, `baseline` is its limit */
} Breach;

/* How much the gap to the baseline moved across all steps of one name, on the worst rank. */
typedef struct {
    Metric metric;
    const char *step;
    int items; /* how many steps have the name */
    int64_t total;
    int64_t first; /* the part of that at the first of them */
    char *ranks;   /* NULL when the readings cannot name any */
} Change;

typedef struct {
    const CaseResult *baseline, *current; /* either may be NULL */
    const CaseResult *subject;            /* the current one, if there is one */
    Verdict verdict;
    bool compared;      /* some figure was held against the baseline's */
    GPtrArray *remarks; /* what is missing or failed, or why it cannot be judged */
    GArray *breaches;   /* of Breach */
    GArray *changes;    /* of Change: by metric, then largest first */
    GPtrArray *causes;  /* what differs besides the figures */
    int64_t baseline_after_init_bytes, current_after_init_bytes; /* or UNKNOWN */
} Judgement;

/* A step that is ok in both cases, by its seq in each. */
typedef struct {
    int baseline, current;
} StepPair;

Judgement *judgement_new(const CaseResult *baseline, const CaseResult *current);
void judgement_free(Judgement *judgement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, judgement_free)

/* Adds a remark, and raises the verdict to at least `verdict`. */
void judgement_remark(Judgement *judgement, Verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Judges a case that is in both files, or only in the current one. */
void judge_case(Judgement *judgement, const Rules *rules);

/* Judges a case with no regard to any baseline: it must be sound, and within its budgets. */
void judge_alone(Judgement *judgement, const Rules *rules);

void judge_budgets(Judgement *judgement, const Rules *rules);

/* Applies the two rules to one metric over `pairs`. False when it could not be compared. */
bool judge_metric(Judgement *judgement, const Rules *rules, Metric metric, const GArray *pairs);

/* Adds the Changes of one metric, whose breaches are known. */
void blame_steps(Judgement *judgement, Metric metric, const GArray *pairs);

/* Adds the causes. */
void blame_circumstances(Judgement *judgement);
