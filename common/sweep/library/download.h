/* Fills the cache through pip, which already knows a site's mirror, proxy and certificates. */
#pragma once

#include "sweep/library/library.h"

/* The releases that the package index offers, oldest first. The cache remembers them. */
GArray *download_list(Wheels wheels, GError **error);

/*
 * Puts the releases that a query names in the cache, with pip's progress on stderr, and appends
 * their libraries' paths, a line each. The wheels' flavour may be ANY. An interrupted download
 * leaves no release behind, and a second one at the same time waits.
 */
bool download_query(const char *text, Wheels wheels, GString *paths, GError **error);

/* The same for an item of --nccl. A release that is cached in a flavour that will do needs no
 * network, and a path needs none. */
bool request_fetch(const char *request, Wheels wheels, GError **error);
