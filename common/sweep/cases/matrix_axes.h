/* The parts of the matrix loader: axes, `exclude` and limits. */
#pragma once

#include "base/document.h"
#include "sweep/cases/sweep.h"

/* The keys that every part may have. Below the top, `params` is one too. */
#define AXIS_KEYS "nccl", "nvshmem", "ranks", "fabric", "machine", "nodes", "env"

/* Adds the axes that `map` has to the sweep. */
bool matrix_read_axes(const Value *map, Sweep *sweep, GError **error);

/* Adds a filter to the sweep for each entry of an `exclude`, which may be NULL. */
bool matrix_read_excludes(const Value *list, Sweep *sweep, GError **error);

/* What a matrix has asked for so far, before `exclude`. */
typedef struct {
    double cases, steps, settings_bytes;
} Demand;

/* Adds a sweep to the demand without expanding it. The error is for a limit, and names no line. */
bool matrix_add_demand(Demand *demand, const Sweep *sweep, GError **error);
