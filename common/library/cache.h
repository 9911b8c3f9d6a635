/*
 * The layout of the cache of NCCL wheels:
 *
 *     cu12/2.19.3/nvidia/nccl/lib/libnccl.so.2    a release; its folder appears only when whole
 *     cu12/index                                  the releases that existed at the last fetch
 */
#pragma once

#include "library/release.h"

/* $NCCLMEM_CACHE, or ncclmem in the user's cache folder. */
char *cache_root(void);

char *cache_flavour_dir(int cuda);
char *cache_release_dir(int cuda, Version version);

/* Where the library is inside an unpacked wheel. */
char *cache_wheel_library(const char *release_dir);

/* The cached releases, oldest first. */
GArray *cache_releases(int cuda);

/* The releases that the index last offered, oldest first. Empty when it was never asked. */
GArray *cache_read_index(int cuda);
bool cache_write_index(int cuda, const GArray *versions, GError **error);

/* Creates the flavour's folder if need be. */
bool cache_prepare(int cuda, GError **error);
