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

static inline ExitCode verdict_exit_code(Verdict verdict)
{
    if (verdict == VERDICT_UNJUDGED)
        return EXIT_BAD_INPUT;
    return verdict > VERDICT_UNJUDGED ? EXIT_REGRESSION : EXIT_DONE;
}

/* The furthest that a metric went over its tolerance, under one of the two rules, or over a budget.
 */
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

typedef enum {
    /* On the `item` of one side. */
    REMARK_FAILED,
    REMARK_ROWS_MISSING,
    REMARK_DISTURBED,
    REMARK_NO_FIGURE,  /* for `metric`, after `cell` */
    REMARK_NOT_JUDGED, /* the same, where that is allowed */
    /* On `count` steps, of which `cell` is the first. */
    REMARK_STEPS_MISSING,
    REMARK_STEPS_SKIPPED,
    REMARK_STEPS_NEW,
    REMARK_STEPS_UNMEASURED, /* `cell` is the first whose skip needs a rule, if any does */
    /* On the case. */
    REMARK_CASE_MISSING, /* for the label `text`, if there is one */
    REMARK_CASE_NEW,
    REMARK_CASE_OUTDATED, /* the baseline has it only with the old defaults */
    REMARK_LEAK_UNJUDGED, /* for `metric` */
    REMARK_OMITTED,       /* `text` says what its replay leaves out */
    REMARK_RESPELLED,     /* the baseline has the label `text` */
    REMARK_OTHER_GPU,
    REMARK_TRANSPORT_LOST, /* `text` names them */
    REMARK_BUDGET_BLIND,   /* `rule` has no figure */
    REMARK_STALE,
    REMARK_NO_PEAK,
    /* On the files. */
    REMARK_LABELS_UNUSED, /* `text` names them */
    REMARK_OLD_DEFAULTS,  /* `text` has the flags that give them */
    REMARK_RULE_UNUSED,
    REMARK_FILE_CUT,     /* `text` is the file, and `item` shows it */
    REMARK_FILE_PARTIAL, /* likewise */
    REMARK_WARNING,      /* `text` is a line of the run's */
    REMARK_RUN_FAILED,   /* `count` is its exit code */
    REMARK_NOTHING_COMPARED,
} RemarkKind;

/* What is missing or failed, or why something cannot be judged. */
typedef struct {
    RemarkKind kind;
    Verdict verdict; /* the least that it allows */
    const CaseResult *item;
    const Cell *cell;
    const Rule *rule;
    const char *text; /* borrowed, or interned */
    int count;
    Metric metric;
} Remark;

/* One side's figures, of GPU memory. Any may be UNKNOWN. */
typedef struct {
    int64_t peak_bytes, headroom_bytes;
    int64_t item_bytes[ITEM_KINDS];
} Headline;

typedef struct {
    const CaseResult *baseline, *current; /* either may be NULL */
    const CaseResult *subject;            /* the current one, if there is one */
    Verdict verdict;
    bool compared;           /* some figure was held against the baseline's */
    GArray *remarks;         /* of Remark */
    GArray *breaches;        /* of Breach */
    GArray *changes;         /* of Change: by metric, then largest first */
    GArray *differences;     /* of Difference: what differs besides the figures */
    LeakVerdict *leaks;      /* on the current one, if it has a loop to judge */
    bool new_leaks[METRICS]; /* those that the baseline lacks */
    bool fails_on_old_leaks;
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

/* Adds a remark, and raises the verdict to at least the remark's. */
void judgement_remark(Judgement *judgement, Remark remark);

/* Judges a case that is in both files, or only in the current one. */
void judge_case(Judgement *judgement, const Rules *rules);

/* Judges a case that has no baseline, by its soundness, budgets, leaks and skips. */
void judge_alone(Judgement *judgement, const Rules *rules);

/* Only holds one case's figures against the other's: no budget, leak or skip of both counts. */
void judge_pair(Judgement *judgement, const Rules *rules);

void judge_leaks(Judgement *judgement, const Rules *rules);

/* Keeps a case from passing if any of the work that was asked of it was not measured. */
void judge_unmeasured(Judgement *judgement, const Rules *rules);

void judge_budgets(Judgement *judgement, const Rules *rules);

/* Applies the two rules to one metric over `pairs`, which all have a figure for it. */
void judge_metric(Judgement *judgement, const Rules *rules, Metric metric, const GArray *pairs);

/* Holds the GPU's peak to its tolerance. The case is unjudged if a side has none. */
void judge_peak(Judgement *judgement, const Rules *rules);

/* Adds the Changes of one metric, whose breaches are known. */
void blame_steps(Judgement *judgement, Metric metric, const GArray *pairs);

/* The first of the metric, or NULL. */
const Breach *judgement_breach(const Judgement *judgement, Metric metric);

/* Whether the metric leaks, and the case fails for that. */
bool judgement_fails_on_leak(const Judgement *judgement, Metric metric);
