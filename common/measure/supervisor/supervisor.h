/* What each MPI rank of a benchmark does, from the command line to the exit code. */
#pragma once

#include "measure/supervisor/schedule.h"

/* Prints the tables and finishes the output, on rank 0. The tables belong to a later stage. */
typedef bool Conclusion(const Options *options, Results *results, Output *output, GError **error);

/* Only the first rank prints, and only it returns anything but 0: mpirun kills the rest on that. */
ExitCode supervisor_main(const Program *program, Conclusion *conclude, char **argv);
