/* What each MPI rank of a benchmark does, from the command line to the exit code. */
#pragma once

#include "measure/supervisor/case_run.h"
#include "results/output.h"

/* Prints the tables and finishes the output, on rank 0. The tables belong to a later stage. */
typedef bool Conclusion(const Options *options, Results *results, Output *output, GError **error);

/* Only the first rank prints, and only it returns anything but 0: mpirun kills the rest on that. */
ExitCode supervisor_main(const Program *program, Conclusion *conclude, char **argv);

typedef struct {
    const Options *options;
    Team world;
    Node node;
    Site *site;
    GPtrArray *libraries, *cases;
    bool *spared;   /* per case: --resume found it done */
    bool may_share; /* a GPU between cases */
    /* On rank 0. */
    Output *output;
    Results *results;
    Explanations *explanations;
    GHashTable *known_parts;
} Schedule;

/* schedule.c. Collective over the world. Rows come in the same order whatever --jobs is. */
bool schedule_run(Schedule *schedule, GError **error);
