/* Runs a program that might never end. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool is_missing, timed_out, succeeded;
    const char *output; /* stdout and stderr together */
    const char *ending; /* "mpirun exited with status 1" */
} Ended;

/* After `limit_s` it ends the program, with all of its process group. */
Ended run_bounded(const char *const *argv, int limit_s);

/* The ending, then the first few different lines of the output, quoted. */
const char *ended_describe(const Ended *ended);
