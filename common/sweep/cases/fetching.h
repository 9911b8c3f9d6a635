/* Downloads the releases that sweeps name. */
#pragma once

#include "sweep/cases/sweep.h"

/* `cuda` may be ANY. A release that is cached in a flavour that will do needs no network. */
bool sweeps_fetch(const GPtrArray *sweeps, int cuda, GError **error);
