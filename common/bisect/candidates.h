/* The ordered libraries that a search goes through: published releases, or the user's builds. */
#pragma once

#include "model/cache.h"
#include "results/results.h"

typedef struct {
    /* These are interned. */
    const char *label;
    const char *target;  /* an item of --nccl, with no label */
    const char *request; /* LABEL=TARGET */
    bool is_release;
    bool is_bad; /* it is the end that the user called bad */
    /* What a search has learnt of it. */
    GPtrArray *cases;  /* of CaseResult, which it borrows */
    Results *measured; /* its probe in this search, or NULL if it was on record */
    bool is_settled;   /* there is nothing more to measure */
    bool is_missing;   /* offline, and not in the cache */
} Candidate;

/* What the user asked for. Any text may be NULL. */
typedef struct {
    const char *good, *bad;
    const char *const *builds;
    Wheels wheels;     /* its flavour may be ANY */
    gboolean *offline; /* it is set if the index cannot be reached */
} Ends;

/*
 * An array of Candidate from the older end to the newer, whichever of them is the good one.
 * `recorded`, which may be NULL, adds its releases and decides a flavour that is left open.
 * `*may_lack` is set when the package index has never been asked.
 */
GPtrArray *candidates_list(const Ends *ends, const Results *recorded, bool *may_lack,
                           GError **error);

/* Positions among them. `last_old` is like the old end and `first_new` like the new one. */
typedef struct {
    int last_old, first_new;
} Range;

/* The one to probe next, or -1: that nearest to the middle, with those that are settled first. */
int candidates_choose(const GPtrArray *candidates, Range range, const bool *unusable);
