/* The metrics, and what a process holds at one moment. Shared with the worker, so free of GLib. */
#pragma once

#include "base/quantity.h"

/*
 * Every metric of the host. A row has its constant; its column, which also names the sensor
 * read_COLUMN(); its name in flags and its title; whether it is in bytes; its default tolerances,
 * which stand above the noise in docs/figures.md; and the least rise that the leak verdict counts.
 */
/* clang-format off */
#define HOST_METRIC_TABLE(X) \
    X(METRIC_HOST_PINNED, host_pinned_bytes, "pinned", "pinned host memory", true, \
      4 * MIB, 0.01, MIB) \
    X(METRIC_HOST_RSS, host_rss_bytes, "rss", "host memory", true, 16 * MIB, 0.02, MIB) \
    X(METRIC_HEAP, heap_bytes, "heap", "heap", true, 16 * MIB, 0.02, 64 * KIB) \
    X(METRIC_FDS, fds, "fds", "descriptors", false, 4, 0.05, 1) \
    X(METRIC_THREADS, threads, "threads", "threads", false, 2, 0.05, 1)
/* clang-format on */

#define METRIC_CONSTANT(constant, ...) constant,
typedef enum { METRIC_GPU, HOST_METRIC_TABLE(METRIC_CONSTANT) METRICS } Metric;

#define METRIC_FIELD(constant, column, ...) int64_t column;
typedef struct {
    HOST_METRIC_TABLE(METRIC_FIELD)
} HostLevels;

/* Any of its levels may be UNKNOWN. */
typedef struct {
    int64_t device_used_bytes; /* cudaMemGetInfo(): everything on the GPU */
    int64_t device_total_bytes;
    int64_t nvml_device_bytes; /* NVML: everything on the GPU */
    int64_t process_bytes;     /* NVML: this process alone */
    int64_t gpu_processes;     /* NVML: how many processes are on the GPU */
    int64_t stack_limit_bytes;
    HostLevels host;
} Sample;
