/* How two libraries differ by the gate's rules, as figures that a search can follow. */
#pragma once

#include "gate/judgement.h"

typedef enum {
    FINDING_TROUBLE, /* the figure is 1 where the step fails or is skipped, and else 0 */
    FINDING_GROWTH,  /* across all steps of that name */
    FINDING_LEVEL,   /* held after the step: for one that frees, or where costs moved */
    FINDING_LEAK,    /* the growth over LEAK_CYCLES cycles of a loop that leaks, and else 0 */
} FindingKind;

#define LEAK_CYCLES 1000

/* It borrows from the results. */
typedef struct {
    FindingKind kind;
    const CaseResult *before, *after;
    const char *step;
    int index; /* of a level's step */
    Metric metric;
    int position; /* of the rank that differs most, among ranks sorted by value */
    int64_t at_before, at_after;
    int64_t size;     /* how much of the difference the gate blames on the step */
    bool spares_some; /* not every rank moved that way */
} Finding;

/* Which findings are wanted. */
typedef struct {
    const Rules *rules;
    const char *step; /* or NULL. A step that is named counts even where its cost only moved. */
    int metric;       /* or ANY */
} Focus;

/*
 * Those between two arrays of CaseResult, largest first. `gaps` gains a line for each case that a
 * failure or an avoidable skip kept from being compared. It is an error when the two did not run in
 * like circumstances.
 */
GArray *findings_between(const GPtrArray *before, const GPtrArray *after, const Focus *focus,
                         StringSet *gaps, GError **error);

/* Refuses two runs of a case on another GPU model or driver, or with other inherited settings. */
bool cases_check_alike(const CaseResult *one, const CaseResult *other, const Rules *rules,
                       GError **error);

/* How many times its tolerance the difference is. Trouble outweighs a leak, and that all else. */
double finding_weight(const Finding *finding);

/* The finding's figure in one more run of its case, or UNKNOWN when that cannot say. */
int64_t finding_figure(const Finding *finding, const CaseResult *item);

/* The figure to tell the sides by. A leak that one end lacks is there or not, whatever its rate. */
int64_t finding_side_figure(const Finding *finding, int64_t figure);

/* The gate's own view of a pair, in which steps that only one of them can run are no obstacle. */
Judgement *finding_judge(const CaseResult *before, const CaseResult *after, const Rules *rules);

/* The case with the same key, or NULL. */
const CaseResult *cases_find_match(const GPtrArray *cases, const CaseResult *item);

static inline bool finding_is_regression(const Finding *finding)
{
    return finding->at_after > finding->at_before;
}
