/* What this process holds on the host, read from /proc and the allocator. */
#pragma once

#include "model/sample.h"

/* Sets the sample's `host`. */
void host_sample(Sample *sample);

/*
 * The size of all writable shared mappings. cudaHostAlloc(), cuMem host memory and NCCL's /dev/shm
 * segments are all of that kind, and no counter in /proc/self/status covers the three.
 */
typedef struct {
    int64_t driver_bytes, shm_bytes;
} Mappings;

Mappings host_mappings(void);

/* As glibc's malloc() counts it, or UNKNOWN. */
typedef struct {
    int64_t used_bytes, free_bytes;
} Heap;

Heap host_heap(void);

/* The number after `name` in a file such as /proc/self/status, times `unit`; or UNKNOWN. */
int64_t read_proc_field(const char *path, const char *name, int64_t unit);

/* Not VmRSS: how much of a library's file is mapped in depends on the page cache. */
int64_t read_host_rss_bytes(void);

/* Closes every descriptor from `first` on: those that the launcher and MPI left open. */
void host_close_descriptors(int first);
