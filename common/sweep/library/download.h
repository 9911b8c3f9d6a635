/* Fills the cache through pip, which already knows a site's mirror, proxy and certificates. */
#pragma once

#include "model/cache.h"

/* The releases that the package index offers, oldest first. The cache remembers them. */
GArray *download_list(Wheels wheels, GError **error);

/*
 * Puts the releases that a query names in the cache, with pip's progress on stderr, and appends
 * their libraries' paths, a line each. The wheels' flavour may be ANY. An interrupted download
 * leaves no release behind, and a second one at the same time waits.
 */
bool download_query(const char *text, Wheels wheels, GString *paths, GError **error);
