/* From a sweep to its cases. */
#pragma once

#include "cases/sweep.h"

/*
 * Every combination of the sweep's axes and the libraries, once each. `site` decides the default
 * ranks, fabric and HCA counts; in a dry run it is NULL, and they stay open.
 */
GPtrArray *sweep_expand(const Sweep *sweep, const GPtrArray *libraries, const Site *site,
                        GError **error);
