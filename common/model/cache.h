/*
 * The layout of the cache of NVIDIA's wheels:
 *
 *     cu12/2.19.3/nvidia/nccl/lib/libnccl.so.2    a release; its folder appears only when whole
 *     cu12/2.25.1-aarch64/...                     one for another architecture than x86-64
 *     cu12/index                                  the releases that existed at the last fetch
 *     nvshmem/cu12/...                            the same for NVSHMEM
 */
#pragma once

#include "model/release.h"

/* A library that can be measured. */
typedef struct {
    const char *name; /* of its flag, its wheels and its folder in them */
    const char *title;
    const char *soname;
    const char *cache_folder;
    const char *fetch_command;
} Product;

extern const Product nccl_product, nvshmem_product;

/* The wheels of one product for one CUDA flavour. */
typedef struct {
    const Product *product;
    int cuda;
} Wheels;

/* $NCCLMEM_CACHE, or ncclmem in the user's cache folder. */
const char *cache_root(void);

const char *cache_release_dir(Wheels wheels, Version version);

/* Where the library is inside an unpacked wheel. */
const char *cache_wheel_library(const Product *product, const char *release_dir);

/* Where a release's library is, once it is cached. */
const char *cache_library(Wheels wheels, Version version);

/* The cached releases, oldest first. */
GArray *cache_releases(Wheels wheels);

/* The releases that the index last offered, oldest first. Empty when it was never asked. */
GArray *cache_read_index(Wheels wheels);
void cache_write_index(Wheels wheels, const char *versions);

/* Creates their folder if need be. Sets errno. */
bool cache_prepare(Wheels wheels);
