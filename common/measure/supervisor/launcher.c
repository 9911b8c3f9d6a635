#include "measure/supervisor/launcher.h"

#include "base/text.h"

#include <stdlib.h>

typedef struct {
    const char *size, *rank;
    const char *advice;
} Launcher;

/* Innermost first: mpirun inside a Slurm job has Slurm's variables too, with other values. */
static const Launcher launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK",
     "use the mpirun of the MPI that ncclmem was built with"},
    {"PMI_SIZE", "PMI_RANK",
     "use the mpirun of the MPI that ncclmem was built with, or `srun --mpi=pmix`"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "use `srun --mpi=pmix`, or mpirun"},
};

static const Launcher *find_launcher(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        if (g_getenv(launchers[i].size))
            return &launchers[i];
    }
    return NULL;
}

static long number_in(const char *variable)
{
    const char *text = g_getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

bool launcher_is_first_task(void)
{
    const Launcher *launcher = find_launcher();
    return !launcher || number_in(launcher->rank) == 0;
}

void launcher_warn_of_no_pmix(void)
{
    const Launcher *launcher = find_launcher();
    if (launcher == &launchers[G_N_ELEMENTS(launchers) - 1] && !g_getenv("PMIX_RANK") &&
        launcher_is_first_task())
        say("warning: srun offers no PMIx here; if MPI cannot start, %s", launcher->advice);
}

bool launcher_check_size(int mpi_size, GError **error)
{
    const Launcher *launcher = find_launcher();
    if (!launcher || number_in(launcher->size) == mpi_size)
        return true;
    return fail(error, EXIT_BAD_INPUT, "the launcher started %ld tasks (%s), but MPI has %d; %s",
                number_in(launcher->size), launcher->size, mpi_size, launcher->advice);
}

bool launcher_bound_us_by_default(void)
{
    return g_getenv("OMPI_COMM_WORLD_SIZE") && !g_getenv("OMPI_MCA_hwloc_base_cpu_set") &&
           !g_getenv("OMPI_MCA_hwloc_base_cpu_list");
}

bool launcher_owns_variable(const char *name)
{
    return text_has(name, "^(OMPI|ORTE|PRTE|PMIX|PMI|HYDRA)_");
}
