/*
 * What a supervisor and its worker say to each other over a SOCK_SEQPACKET pair. The worker sends
 * one Reply when it has started, then one for each Request, and exits when the socket closes.
 */
#pragma once

#include "base/quantity.h"
#include "base/status.h"
#include "machine/gpu.h"
#include "plan/step.h"

#include <limits.h>

/* The worker's socket, and a file for NCCL_TOPO_FILE that leaves nothing behind on disk. */
#define WORKER_SOCKET_FD 3
#define WORKER_TOPOLOGY_FD 4

typedef struct {
    char bytes[128];
} UniqueId;

/* Levels at one moment. Any of them may be UNKNOWN. */
typedef struct {
    int64_t device_used_bytes; /* cudaMemGetInfo(): everything on the GPU */
    int64_t device_total_bytes;
    int64_t nvml_device_bytes; /* NVML: everything on the GPU */
    int64_t process_bytes;     /* NVML: this process alone */
    int64_t gpu_processes;     /* NVML: how many processes are on the GPU */
    int64_t stack_limit_bytes;
    int64_t host_rss_bytes;
    int64_t host_pinned_bytes;
    int64_t heap_bytes;
    int64_t fds;
    int64_t threads;
} Sample;

typedef enum {
    REQUEST_GPUS,         /* list the visible GPUs, without making a context */
    REQUEST_LOAD_NCCL,    /* from the request's `path` */
    REQUEST_LOAD_NVSHMEM, /* likewise. It will use the NCCL that was loaded before it. */
    REQUEST_UNIQUE_ID,    /* make the id that the request's step, an init, will need */
    REQUEST_STEP,         /* run a step and wait for the device */
    REQUEST_FIND_SELF, /* find this process in NVML's list; no other may be doing so on the GPU */
    REQUEST_SAMPLE,
} RequestKind;

typedef struct {
    RequestKind kind;
    int rank, ranks;
    int ranks_on_gpu;
    Gpu gpu;
    char path[PATH_MAX];
    Step step;
    UniqueId id;
} Request;

typedef struct {
    Status status;
    char note[512]; /* why, unless the status is ok */
    union {
        GpuList gpus;
        struct {
            int version_code;
            char path[PATH_MAX];
        } library;
        UniqueId id;
        struct {
            double seconds;
            int64_t bus_bytes_per_s; /* UNKNOWN, but for a bandwidth step */
        } step;
        int64_t nvml_pid; /* UNKNOWN when NVML does not show this process */
        Sample sample;
    };
} Reply;
