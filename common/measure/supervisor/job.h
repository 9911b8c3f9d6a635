/* A case, ready to run on the ranks that take part in it. */
#pragma once

#include "measure/supervisor/node.h"
#include "results/row.h"
#include "sweep/cases/options.h"

typedef struct {
    const Case *item;
    const Options *options;
    const Node *node;
    Plan *plan;
    Site *site; /* the case's own ranks, in order */
    Layout layout;
    /* These are left for whoever runs it. */
    const Team *team;
    int lane;         /* its position among the cases that run at once */
    bool has_company; /* one of those is on one of its GPUs */
    char *log_path;   /* for this rank, or NULL */
} Job;

/* On the seats of `site` from the one of order `first` on. */
Job job_new(const Case *item, const Options *options, const Node *node, const Site *site,
            int first);
void job_clear(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

/* The columns that all rows of the job share. Its strings are the job's, or go in `strings`. */
Row job_row(const Job *job, GStringChunk *strings);
