/* A case on the ranks that take part in it, and how it is run there. */
#pragma once

#include "measure/supervisor/node.h"
#include "measure/worker/protocol.h"
#include "profile/explain/explanation.h"
#include "results/results.h"
#include "sweep/cases/options.h"

/* Whether figures that were taken beside other cases stand. Later ones outrank earlier ones. */
typedef enum {
    COMPANY_HARMLESS,
    COMPANY_SUSPECTED, /* the case failed, which the others may have caused */
    COMPANY_BLINDING,  /* there are no per-process readings to tell it from the others */
} Company;

typedef struct {
    const Case *item;
    const Options *options;
    const Node *node;
    Plan *plan; /* NULL when only a fabric's settings are wanted */
    Site *site; /* the case's own ranks, in order */
    Layout layout;
    Row row; /* the columns that all its rows share */
    /* These are left for whoever runs it. */
    const Team *team;
    int rank;
    char token[40];          /* the same on all ranks, and new for each attempt */
    int lane;                /* its position among the cases that run at once */
    bool has_company;        /* one of those is on one of its GPUs */
    Company company;         /* what came of that */
    const char *log_path;    /* for this rank, or NULL */
    GHashTable *known_parts; /* the Attempt of each that the sweep has run */
} CaseRun;

/* On the seats of `site` from the one of order `first` on. */
CaseRun case_run_new(const Case *item, const Options *options, const Node *node, const Site *site,
                     int first);
void case_run_clear(CaseRun *case_run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseRun, case_run_clear)

/* What came of one step on one rank. */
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

/*
 * executor.c. Collective over the run's team. Rank 0 gets the attempt, and the others an empty one.
 * Whatever the workers do, it returns, and they are gone by then.
 */
Attempt *executor_run(CaseRun *case_run);

/* by_parts.c. The same for a case by parts, whose attempt has more ranks than its team. */
Attempt *run_by_parts(const CaseRun *whole);

/* explainer.c. Adds its explanation to `all`. `rows` are those of `attempt`, of one repeat. */
void explain_case_run(const CaseRun *case_run, const CaseResult *rows, const Attempt *attempt,
                      Explanations *all);

/*
 * measure.c. One repeat, in as many attempts as its readings need. Collective over the run's team.
 * Rank 0 appends the rows to `csv`, explains them, sets the run's `company`, and returns a few
 * words on how it went. The others return NULL.
 */
const char *measure(CaseRun *case_run, GString *csv, Explanations *explanations);
