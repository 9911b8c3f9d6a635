/* The parts of the matrix loader: axes, `exclude` and limits. */
#pragma once

#include "sweep/cases/matrix.h"

/* Adds the axes that `map` has to the sweep. */
bool matrix_read_axes(const Value *map, Sweep *sweep, GError **error);

/* Adds a filter to the sweep for one entry of its `exclude`. */
bool matrix_read_exclude(const Value *entry, Sweep *sweep, GError **error);

/* Adds a sweep to the demand without expanding it. The error is for a limit, and names no line. */
bool matrix_add_demand(Demand *demand, const Sweep *sweep, GError **error);
