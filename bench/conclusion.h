/* What rank 0 does when the last case has run. */
#pragma once

#include "results/output.h"
#include "results/results.h"
#include "sweep/cases/options.h"

/*
 * Finishes `output`, which may be NULL, and prints each benchmark's table. A leak, or cases that
 * gave no figures, are then errors with their exit codes.
 */
bool conclude(const Options *options, Results *results, Output *output, GError **error);
