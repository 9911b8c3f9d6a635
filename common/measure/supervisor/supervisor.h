/* What each MPI rank of a benchmark does, from the command line to the exit code. */
#pragma once

#include "measure/supervisor/schedule.h"
#include "sweep/cases/options.h"

/* What becomes of the results, on rank 0. That is for the later stages to say. */
typedef struct {
    Explainer *explain;
    bool (*conclude)(const Options *options, Results *results, Output *output, GError **error);
} Sequel;

/* Only the first rank prints, and only it returns anything but 0: mpirun kills the rest on that. */
ExitCode supervisor_main(const Program *program, Sequel sequel, char **argv);
