/* The gate on two recorded jobs, owner by owner. docs/gate.md has the rules. */
#pragma once

#include "gate/judgement.h"
#include "profile/show/overview.h"

/* In place of an owner: all that a rank holds on its GPU. */
#define OWNER_TOTAL OWNERS

/* The most that one owner held on one rank, and the moment at which it did. */
typedef struct {
    const Holder *holder;
    guint at;
    int64_t bytes;
} OwnerPeak;

/* The pair of ranks that rose most past the tolerance, else that fell most, else the highest. */
typedef struct {
    OwnerPeak before, after;
    int64_t bytes; /* the change, or 0 if it is within the tolerance */
} PeakChange;

typedef struct {
    Share owner;
    Verdict verdict;
    bool is_judged; /* by a tolerance, a budget or its growth. Otherwise it is only shown */
    PeakChange change;
    int64_t net_bytes; /* as much of the change as is judged */
    bool is_traded;    /* other owners made up for the rest */
    int64_t allowed_bytes;
    OwnerPeak highest;  /* in the second recording */
    const Rule *budget; /* one that is broken, or NULL */
    OwnerPeak over_budget;
    const Growth *growth; /* one that it fails on, or NULL */
} OwnerJudgement;

typedef struct {
    Overview before, after;
    Verdict verdict;
    GArray *owners;       /* of OwnerJudgement: the gravest first, and then the largest change */
    GPtrArray *obstacles; /* why the two cannot be judged, a line each */
    GPtrArray *causes;    /* what else changed, a line each */
} JobComparison;

/* Borrows its arguments. Fails on one recording twice, or a rule that fits no owner. */
JobComparison *job_comparison_new(const Recording *before, const Recording *after,
                                  const Rules *rules, GError **error);
