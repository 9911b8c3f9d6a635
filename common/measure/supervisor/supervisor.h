/* What each MPI rank of a benchmark does, from the command line to the exit code. */
#pragma once

#include "sweep/cases/options.h"

/* Only the first rank prints, and only it returns anything but 0: mpirun kills the rest on that. */
ExitCode supervisor_main(const Program *program, char **argv);
