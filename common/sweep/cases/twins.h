/* The twins of a sweep: its machines, how many nodes of each, and whether they can run here. */
#pragma once

#include "sweep/cases/sweep.h"
#include "sweep/site/site.h"

/* Cases with only their ranks, fabric, machine and nodes. `ranks` is 0 to leave them open. */
GArray *sweep_twins(const Sweep *sweep, int ranks, GError **error);

/* Refuses a twin among the cases that cannot fit on the site's GPU, or has too few MPI ranks. */
bool twins_check_site(const GPtrArray *cases, const Site *site, GError **error);
