/* Runs a sweep's cases, in waves of up to --jobs at once, and brings their rows to rank 0. */
#pragma once

#include "measure/supervisor/case_run.h"
#include "results/output.h"

typedef struct {
    const Options *options;
    Team world;
    Node node;
    Site *site;
    GPtrArray *cases;
    bool *spared;   /* per case: --resume found it done */
    bool may_share; /* a GPU between cases */
    /* On rank 0. */
    Output *output;
    Results *results;
    Explanations *explanations;
} Schedule;

/* Collective over the world. Rows come in the same order whatever --jobs is. */
bool schedule_run(Schedule *schedule, GError **error);
