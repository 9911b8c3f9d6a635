/* Runs one plan in fresh workers, one per rank, in step with each other. */
#pragma once

#include "cases/case.h"
#include "run/attempt.h"
#include "run/node.h"

/* A case, ready to run on the ranks that take part in it. */
typedef struct {
    const Case *item;
    Plan *plan;
    const Team *team;
    GPtrArray *members; /* their Seats */
    Layout layout;
    const Node *node;
    int timeout_s;
    char *log_path; /* for this rank, or NULL */
} Job;

/*
 * Collective over the job's team. Rank 0 gets the attempt, and the others an empty one. Whatever
 * the workers do, it returns, and they are gone by then.
 */
Attempt *executor_run(const Job *job);
