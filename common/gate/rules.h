/* What the gate lets through. */
#pragma once

#include "model/circumstances.h"
#include "results/results.h"

typedef enum { RULE_TOLERANCE, RULE_BUDGET } RuleKind;

/* A user's tolerance or budget for one metric. Its strings are interned. */
typedef struct {
    RuleKind kind;
    const char *bench, *step; /* NULL for any */
    const char *owner;        /* in a recorded job, or NULL */
    Metric metric;
    Tolerance tolerance;
    int64_t most;       /* a budget: what the worst rank may hold */
    const char *origin; /* "FILE:LINE" or the flag */
} Rule;

typedef struct {
    const char *from, *to; /* when not NULL, only this label of the baseline, or the current file */
    bool allow_new, allow_skipped, allow_omitted;
    bool fail_on_stale, fail_on_leak;
    bool keep_labels;
    bool judges_peak;   /* the GPU's peak alone, in place of every metric at every step */
    bool any_fabric;    /* cases go together whatever their fabric, and a twin with real nodes */
    bool waived[FACTS]; /* a difference in these is no obstacle */
    bool ignored[METRICS];
    GArray *list;    /* of Rule, or NULL */
    Words *switches; /* what rules files have set so far, or NULL */
    GStrv files;     /* their paths, borrowed; or NULL */
    bool is_given;   /* some flag has a say in them */
} Rules;

/* Takes one item of --ignore: the waiver of a fact, the fabric, or a host metric. */
bool rules_ignore(Rules *rules, const char *what, GError **error);

/* Takes "steps" or "peak". */
bool rules_choose_judge(Rules *rules, const char *text, GError **error);

/* Adds a rule from a flag's "bench=footprint,step=init,max=300M". */
bool rules_add_flag(Rules *rules, RuleKind kind, const char *text, GError **error);

/* Adds everything in a rules file. */
bool rules_add_file(Rules *rules, const char *path, GError **error);

/* Whether a rule is about this step of this benchmark. */
bool rule_covers(const Rule *rule, const char *bench, const char *step);

/* Whether it is about any step that one of these CaseResults has measured. */
bool rule_is_used(const Rule *rule, const GPtrArray *cases);

/* The last tolerance that covers a step, else the default. If it is a rule, and `is_own` is not
 * NULL, that is set to whether it names the step. */
Tolerance rules_tolerance(const Rules *rules, const char *bench, const char *step, Metric metric,
                          bool *is_own);
