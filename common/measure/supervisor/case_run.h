/* A case, ready to run on the ranks that take part in it. */
#pragma once

#include "measure/supervisor/node.h"
#include "results/row.h"
#include "sweep/cases/options.h"

typedef struct {
    const Case *item;
    const Options *options;
    const Node *node;
    Plan *plan; /* NULL when only a fabric's settings are wanted */
    Site *site; /* the case's own ranks, in order */
    Layout layout;
    /* These are left for whoever runs it. */
    const Team *team;
    int rank;
    char token[40];   /* the same on all ranks, and new for each attempt */
    int lane;         /* its position among the cases that run at once */
    bool has_company; /* one of those is on one of its GPUs */
    char *log_path;   /* for this rank, or NULL */
} CaseRun;

/* On the seats of `site` from the one of order `first` on. */
CaseRun case_run_new(const Case *item, const Options *options, const Node *node, const Site *site,
                     int first);
void case_run_clear(CaseRun *case_run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseRun, case_run_clear)

/* The columns that all rows of the run share. */
Row case_run_row(const CaseRun *case_run);
