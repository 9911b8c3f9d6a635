/* Other programs: where ours are, and how they end. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A GSpawnChildSetupFunc: the child gets `signal`, a GINT_TO_POINTER, when we die. */
void die_with_parent(gpointer signal);

/* How a program went that might never have ended. */
typedef struct {
    bool is_missing, timed_out, succeeded;
    const char *output; /* stdout and stderr together */
    const char *ending; /* "mpirun exited with status 1" */
} Ended;

/* After `limit_s` it ends the program, with all of its process group. */
Ended run_bounded(const char *const *argv, int limit_s);

/* The ending, then the first few different lines of the output, quoted. */
const char *ended_describe(const Ended *ended);

/* The path of a file that was built along with the running program. */
const char *beside_program(const char *name);

/* The path of a program in the Python environment that has our wheel, or else the bare `name`. */
const char *companion_program(const char *name);

/* Of the YAML files in such a folder: the names, joined by commas; the path of one, or NULL. */
const char *shipped_names(const char *folder);
char *shipped_path(const char *folder, const char *name);
