/* A case on the ranks that take part in it, and how it is run there. */
#pragma once

#include "measure/supervisor/attempt.h"
#include "measure/supervisor/node.h"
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
    char token[40];   /* the same on all ranks, and new for each attempt */
    int lane;         /* its position among the cases that run at once */
    bool has_company; /* one of those is on one of its GPUs */
    Company company;  /* what came of that */
    char *log_path;   /* for this rank, or NULL */
} CaseRun;

/* On the seats of `site` from the one of order `first` on. */
CaseRun case_run_new(const Case *item, const Options *options, const Node *node, const Site *site,
                     int first);
void case_run_clear(CaseRun *case_run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseRun, case_run_clear)

/*
 * executor.c. Collective over the run's team. Rank 0 gets the attempt, and the others an empty one.
 * Whatever the workers do, it returns, and they are gone by then.
 */
Attempt *executor_run(CaseRun *case_run);

/* explainer.c. Adds its explanation to `all`. `rows` are those of `attempt`, of one repeat. */
void explain_case_run(const CaseRun *case_run, const CaseResult *rows, const Attempt *attempt,
                      Explanations *all);

/*
 * measure.c. One repeat, in as many attempts as its readings need. Collective over the run's team.
 * Rank 0 appends the rows to `csv`, explains them, sets the run's `company`, and returns a few
 * words on how it went. The others return NULL.
 */
char *measure(CaseRun *case_run, GString *csv, Explanations *explanations);
