/* Runs a program that may never end, and keeps what it said. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    bool started, timed_out, succeeded;
    char *output; /* stdout and stderr together */
    char *ending; /* "mpirun exited with status 1" */
} Ended;

/* After `limit_s` it ends the program, with all of its process group. */
Ended run_bounded(const char *const *argv, int limit_s);

void ended_clear(Ended *ended);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ended, ended_clear)

/* The ending, then the first few different lines of the output, quoted. */
char *ended_describe(const Ended *ended);
