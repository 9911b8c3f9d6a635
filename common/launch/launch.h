/* Starts a benchmark under an MPI launcher. No shell sees any of its arguments. */
#pragma once

#include "base/flags.h"

/* The flags of every command that starts benchmarks. */
typedef struct {
    const char *launcher; /* NULL for mpirun on this machine */
    gboolean offline;
} LaunchFlags;

/* Their entries, for a table of flags. */
#define LAUNCH_ENTRIES(flags)                                                                      \
    TEXT_FLAG("launcher", "COMMAND", &(flags).launcher,                                            \
              "Start benchmarks with this, such as 'srun --mpi=pmix' (default: mpirun here)"),     \
        SWITCH("offline", &(flags).offline, "Fetch nothing")

#define ROOT_VARIABLES "OMPI_ALLOW_RUN_AS_ROOT=1 and OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"

/* The ranks of a launch whose sweeps name none: one per GPU of this machine, and at least 2. */
int launch_usual_ranks(void);

/* The launcher's words, the path of `program`, then `args`. `ranks` are for mpirun here. */
GStrv launch_command(const LaunchFlags *flags, int ranks, const char *program, char **args,
                     GError **error);

/* Shows the command on stderr and runs it. Exit code 1 is taken for the launcher's failure. */
bool launch_run(char **command, ExitCode *code, GError **error);

/* The words as a shell would need them typed. */
const char *launch_quote(char **words);

/*
 * A name for a file that rank 0 writes for us. The file goes with it, or when a signal ends us.
 * They are freed in the reverse order of their making, as g_autoptr does it.
 */
typedef char Scratch;
Scratch *scratch_new(const char *suffix);
void scratch_free(Scratch *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
