/* Fills the cache through pip, which already knows a site's mirror, proxy and certificates. */
#pragma once

#include "library/release.h"

/* The releases that the package index offers, oldest first. The cache remembers them. */
GArray *download_list(int cuda, GError **error);

/*
 * Puts a release in the cache, with pip's progress on stderr, unless it is there already. An
 * interrupted download leaves no release behind, and a second one at the same time waits.
 */
bool download_release(int cuda, Version version, GError **error);
