/* What the launcher says of this task, in its environment. It can be asked before MPI starts. */
#pragma once

#include "base/error.h"

/* True for the launcher's first task, and when there is no launcher. */
bool launcher_is_first_task(void);

/* Call this before MPI starts, which may be the end of the process. */
void launcher_warn_of_no_pmix(void);

/* Refuses a launch whose tasks did not all join one MPI job: each would measure by itself. */
bool launcher_check_size(int mpi_size, GError **error);

/* Whether our CPU binding is only mpirun's default, rather than all that the job was given. */
bool launcher_bound_us_by_default(void);

/* Whether a variable is the launcher's or MPI's, and so must not reach a worker. */
bool launcher_owns_variable(const char *name);
