/* A case, ready to run on the ranks that take part in it. */
#pragma once

#include "measure/supervisor/node.h"
#include "results/row.h"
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
