/* How each candidate ran WHAT: from the record where it can, and otherwise by measuring. */
#pragma once

#include "bisect/candidates.h"
#include "gate/rules.h"
#include "launch/subject.h"

typedef struct {
    const Subject *subject;
    const char *results_path;
    Results *recorded; /* what that file had at the start */
    GPtrArray *candidates;
    bool may_lack_releases;
} History;

/* `results_path` may be NULL. It refuses recorded rows that cannot stand for their candidate. */
History *history_open(const Subject *subject, const Ends *ends, const char *results_path,
                      GError **error);

static inline Candidate *history_at(const History *history, int position)
{
    return history->candidates->pdata[position];
}

/*
 * Settles a candidate, fetching and measuring it if need be. One that cannot run is no error. One
 * that ran in other circumstances than the recorded ones is, unless the rules waive those.
 */
bool history_probe(History *history, int position, const Rules *rules, GError **error);

/* The subject on one candidate, or on two. Nothing is fetched. */
Subject history_subject(const History *history, const Candidate *first, const Candidate *second);
