/* Reads the axes in one part of a matrix file. */
#pragma once

#include "base/document.h"
#include "cases/sweep.h"

/* The keys that every part may have. Below the top, `params` is one too. */
#define AXIS_KEYS "nccl", "nvshmem", "ranks", "fabric", "env"

/* Adds the axes that `map` has to the sweep. */
bool matrix_read_axes(const Value *map, Sweep *sweep, GError **error);

/* Adds a filter to the sweep for each entry of an `exclude`, which may be NULL. */
bool matrix_read_excludes(const Value *list, Sweep *sweep, GError **error);
