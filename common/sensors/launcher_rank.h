/* The rank that a job's launcher gave this process. */
#pragma once

#include <stdlib.h>

/* -1 if there is none. The innermost launcher counts: torchrun under srun has its own ranks. */
static inline int launcher_rank(void)
{
    static const char *const names[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value && *value >= '0' && *value <= '9')
            return (int)strtol(value, NULL, 10);
    }
    return -1;
}
