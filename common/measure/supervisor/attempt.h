/* What came of running a case's plan once. */
#pragma once

#include "measure/supervisor/team.h"
#include "measure/worker/protocol.h"
#include "model/circumstances.h"

typedef struct {
    Status status;
    int64_t microseconds;
    int64_t bus_bytes_per_s;
    Sample sample; /* taken after the step, if that was ok or skipped */
} Outcome;

/* One rank's part. All ranks have the same number of steps, and only the last can be a failure. */
typedef struct {
    GArray *outcomes;
    GPtrArray *notes; /* one per outcome */
    Facts facts;      /* it does not own their texts */
    int sharers;      /* the case's ranks on its GPU */
    /* These are for a case that is being explained. */
    char *recording;      /* the text of the worker's file, or "" */
    int64_t printf_bytes; /* on rank 0 */
} RankRun;

/* An array of RankRun, by rank. */
typedef GPtrArray Attempt;

/* An outcome of which nothing else is known. */
Outcome outcome_blank(Status status);

RankRun *rank_run_new(Facts facts);
void rank_run_free(RankRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankRun, rank_run_free)

void rank_run_add(RankRun *run, Outcome outcome, const char *note);

static inline const Outcome *rank_run_outcome(const RankRun *run, guint seq)
{
    return &g_array_index(run->outcomes, Outcome, seq);
}

/* Collective. Rank 0 gets every rank's run, and the others an empty attempt. */
Attempt *attempt_gather(const Team *team, const RankRun *mine);

bool attempt_failed(const Attempt *attempt);
