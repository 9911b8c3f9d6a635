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

/* twins.c */

/* Cases with only their ranks, fabric, machine and nodes. `ranks` is 0 to leave them open. */
GArray *sweep_twins(const Sweep *sweep, int ranks, GError **error);

/*
 * Sets each case's `parts` to on or off. Refuses a twin that can fit on the site's GPU in neither
 * way, or has too few MPI ranks. `site` is NULL in a dry run.
 */
bool twins_choose_parts(const GPtrArray *cases, const Site *site, GError **error);

/*
 * filter.c, for --only and for a matrix's `exclude`. A filter is Axes: a case matches when, for
 * every name, it has one of the values. A name is bench, nccl, nvshmem, ranks, fabric, a parameter
 * or a variable.
 */

/* From "graph_sweep,nccl=2.19.3": a word with no "=" is a benchmark. */
Axes *filter_parse(const char *text, GError **error);

/* Before a launch, a case's ranks and fabric may be unknown. */
bool filter_matches(const Axes *filter, const Case *item, bool if_unknown);
