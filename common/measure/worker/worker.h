/* What a worker's steps share. One that fails says why in the reply, and returns false. */
#pragma once

#include "measure/worker/protocol.h"
#include "sensors/nvml.h"
#include "sensors/nvshmem.h"

#include <cuda_runtime_api.h>

typedef struct {
    const Op *first, *end;
} OpList;

typedef struct {
    NcclComm *handle; /* NULL on a rank that is not a member */
    int rank, ranks;
    bool was_made; /* false when that was skipped */
} Comm;

typedef struct {
    void *memory; /* NULL on a rank that was not chosen */
    size_t bytes;
    StepKind made_by; /* STEP_CONTEXT when that was skipped */
    void *registration;
} Buffer;

typedef struct {
    cudaGraphExec_t executable; /* NULL when its capture was skipped */
    OpList ops;
} Graph;

/* The driver's cuLaunchKernel. */
typedef int LaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                         unsigned threads_x, unsigned threads_y, unsigned threads_z,
                         unsigned shared_bytes, cudaStream_t stream, void **arguments,
                         void **extra);

typedef struct {
    Request request; /* the one being served */
    Reply reply;

    Nccl nccl;
    Nvshmem nvshmem;
    UniqueId nvshmem_id;
    Nvml nvml;
    cudaStream_t stream;
    LaunchKernel *launch_kernel;
    void *kernel;
    /* Set on a twin that leaves NCCL's launches out. Then there is no result of NCCL's to check. */
    int (*reserve_stack)(void);
    int64_t free_bytes; /* on the GPU at the last sample, when no rank was in a step */

    char *send, *receive; /* on the device */
    char *staging;        /* on the host */
    unsigned fills;       /* varies the data, so that an old result never passes for a new one */

    Comm *comms;
    int comm_count;
    Graph *graphs;
    Buffer *buffers;
    Op *ops;
    void **op_memory; /* by op: what it allocated in the latest capture */
} Worker;

static inline OpList worker_ops(const Worker *worker, const Step *step)
{
    return (OpList){worker->ops + step->first_op, worker->ops + step->first_op + step->op_count};
}

/* The first failure stays: what goes wrong while cleaning up after it is not the cause. */
void worker_set_failure(Worker *worker, Status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define worker_fail(...) (worker_set_failure(__VA_ARGS__), false)

/* The driver's error codes will do too, as they are the runtime's. */
bool worker_check_cuda(Worker *worker, const char *function, cudaError_t result);

/* CUDA(worker, cudaMalloc, &pointer, size) is true when the call succeeded. */
#define CUDA(worker, function, ...) worker_check_cuda(worker, #function, function(__VA_ARGS__))

/* Also waits for a non-blocking call to finish. */
bool worker_check_nccl(Worker *worker, const char *function, int result);

/* NCCL(worker, CommDestroy, comm) is true when ncclCommDestroy succeeded. */
#define NCCL(worker, function, ...)                                                                \
    worker_check_nccl(worker, "nccl" #function, (worker)->nccl.function(__VA_ARGS__))

/* True when the loaded NCCL has the function. Otherwise the step is skipped. */
#define NCCL_HAS(worker, function, since)                                                          \
    ((worker)->nccl.function ||                                                                    \
     worker_fail(worker, STATUS_SKIPPED,                                                           \
                 "this NCCL has no nccl" #function ", which came in " since))

/* Waits until no communicator has a call in progress. */
bool worker_settle(Worker *worker);

/* Waits for the stream, and fails as soon as a communicator reports an error instead. */
bool worker_wait(Worker *worker);

/* True unless the step that makes it was skipped. Then this step is skipped too. */
bool worker_has_comm(Worker *worker, int comm);
bool worker_has_buffer(Worker *worker, int buffer);

double worker_clock_s(void);

/* Loads the tiny kernel of `compute`, and launches it once, which is when the driver loads it. */
bool kernel_warm(Worker *worker);

/* It adds 1 to a 32-bit counter on the device. */
bool kernel_launch(Worker *worker, void *counter);

/*
 * The driver takes tens of MiB, once per context, when the first module that calls printf or assert
 * on the device is loaded. That happens inside the call that loads the library's kernels, so the
 * recorder cannot tell the two apart. Loading such a module of our own can: it is free where that
 * is paid. This leaves the worker fit for nothing more.
 */
PrintfCost kernel_weigh_printf(Worker *worker);

/* What a worker does for each request of its supervisor's, with one function per kind of step. */
#define DECLARE_STEP(constant, word, ...) bool step_##word(Worker *worker, const Step *step);
STEP_KIND_TABLE(DECLARE_STEP)

/* Serves `worker->request` and fills `worker->reply`. */
void worker_serve(Worker *worker);

/* Loads the NCCL or NVSHMEM that the request names, and says in the reply which it is. */
bool library_load(Worker *worker);

/* Puts the id for the next init in the reply. */
bool nvshmem_make_id(Worker *worker);

/* Fills the reply's `gpus`, or says why there are none and what to do. Makes no context. */
bool gpus_list(Worker *worker);

/* Goes by UUID, as the MIG slices of one GPU have the same bus id. */
bool gpus_find_own(Worker *worker, int *device);
