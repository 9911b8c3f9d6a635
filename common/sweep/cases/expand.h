/* From sweeps to their cases. */
#pragma once

#include "sweep/cases/sweep.h"
#include "sweep/site/site.h"

/*
 * Every combination of each sweep's axes, once, less those that it excludes or that `only`
 * (filters) leaves out. `libraries` has what their requests stand for. `site` decides the default
 * ranks, fabric and HCA counts; in a dry run it is NULL, and they stay open.
 */
GPtrArray *sweeps_expand(const GPtrArray *sweeps, const GPtrArray *only, const GPtrArray *libraries,
                         const Site *site, GError **error);

/* The most ranks that it names, or that one of its twins has; or 0. */
int sweep_most_ranks(const Sweep *sweep);
