/* Downloads the releases that sweeps name. */
#pragma once

#include "sweep/cases/sweep.h"

/* A release that is cached in a flavour that will do needs no network, and a path needs none. */
bool request_fetch(const char *request, Wheels wheels, GError **error);

/* The same for each of their requests. `cuda` may be ANY. */
bool sweeps_fetch(const GPtrArray *sweeps, int cuda, GError **error);
