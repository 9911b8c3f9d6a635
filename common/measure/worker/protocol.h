/*
 * What a supervisor and its worker say to each other over a SOCK_SEQPACKET pair. The worker sends
 * one Reply when it has started, then one for each Request, and exits when the socket closes.
 */
#pragma once

#include "base/quantity.h"
#include "model/gpu.h"
#include "model/sample.h"
#include "model/status.h"
#include "model/step.h"
#include "sensors/nccl.h"

#include <limits.h>

#define WORKER_PROGRAM "ncclmem-worker"

/* The worker's socket, and two files that are not on disk: NCCL_TOPO_FILE and the plan's ops. */
#define WORKER_SOCKET_FD 3
#define WORKER_TOPOLOGY_FD 4
#define WORKER_OPS_FD 5
#define WORKER_FDS 6

typedef enum {
    REQUEST_GPUS,         /* list the visible GPUs, without making a context */
    REQUEST_LOAD_NCCL,    /* from the request's `path` */
    REQUEST_LOAD_NVSHMEM, /* likewise. It will use the NCCL that was loaded before it. */
    REQUEST_UNIQUE_ID,    /* make the id that the request's step, an init, will need */
    REQUEST_STEP,         /* run a step and wait for the device */
    REQUEST_FIND_SELF, /* find this process in NVML's list; no other may be doing so on the GPU */
    REQUEST_SAMPLE,
    REQUEST_WEIGH_PRINTF, /* after the last step: see kernel_weigh_printf() */
} RequestKind;

typedef struct {
    int64_t paid_bytes;  /* by the worker's context, or 0 */
    int64_t fresh_bytes; /* what a new one pays, or 0 until that is known */
} PrintfCost;

typedef struct {
    RequestKind kind;
    int rank, ranks;
    int ranks_on_gpu;
    int lane; /* tells apart the cases that run at once */
    Gpu gpu;
    char path[PATH_MAX];
    Step step;
    Membership membership; /* of the communicator that the step makes */
    int fillers;           /* alloc: how many ranks on this GPU allocate */
    UniqueId id;
    PrintfCost printf_cost; /* of the case before */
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
        PrintfCost printf_cost;
    };
} Reply;
