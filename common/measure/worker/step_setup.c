/* The set-up steps. They take every cost that is ours, so that none of it is charged to NCCL. */
#include "measure/worker/worker.h"
#include "model/emulation.h"
#include "sensors/symbols.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The emulated HCA is preloaded when the case uses it. Its thread and buffers are not NCCL's. */
static bool start_emulated_hca(Worker *worker)
{
    int (*start)(void) = NULL;
    if (!getenv(EMULATION_FABRIC))
        return true;
    /* The system's own verbs library must never stand in for it. */
    int failure = symbol_bind(RTLD_DEFAULT, "emulated_hca_start", &start) ? start() : ENOENT;
    return !failure || worker_fail(worker, STATUS_FAILED, "cannot start the emulated HCA: %s",
                                   strerror(failure));
}

/* Without the binder, NCCL would see this machine as it is, and the figures would be no twin's. */
static bool join_twin(Worker *worker)
{
    bool (*is_bound)(void) = NULL;
    int (*load_idle_kernels)(void) = NULL;
    const char *skips = getenv(TWIN_SKIPS_KERNELS);
    if (!skips)
        return true;
    if (!symbol_bind(RTLD_DEFAULT, "twin_is_bound", &is_bound) || !is_bound())
        return worker_fail(worker, STATUS_FAILED,
                           "the twin did not reach NCCL; does this system ignore LD_AUDIT?");
    if (*skips != '1')
        return true;
    symbol_bind(RTLD_DEFAULT, "twin_reserve_stack", &worker->reserve_stack);
    symbol_bind(RTLD_DEFAULT, "twin_load_idle_kernels", &load_idle_kernels);
    return worker_check_cuda(worker, "cuModuleLoadData", load_idle_kernels());
}

bool step_context(Worker *worker, const Step *step)
{
    (void)step;
    int device = 0;
    nvml_load(&worker->nvml);
    nvml_open_gpu(&worker->nvml, &worker->request.gpu);
    return gpus_find_own(worker, &device) && CUDA(worker, cudaSetDevice, device) &&
           CUDA(worker, cudaFree, NULL) &&
           CUDA(worker, cudaStreamCreateWithFlags, &worker->stream, cudaStreamNonBlocking) &&
           start_emulated_hca(worker) && join_twin(worker);
}

static bool read_ops(Worker *worker, size_t count)
{
    ssize_t bytes = (ssize_t)(count * sizeof(Op));
    return pread(WORKER_OPS_FD, worker->ops, bytes, 0) == bytes ||
           worker_fail(worker, STATUS_FAILED, "cannot read the plan's calls");
}

bool step_buffers(Worker *worker, const Step *step)
{
    size_t bytes = step->bytes;
    worker->comms = calloc(step->all_comms + 1, sizeof(Comm));
    worker->graphs = calloc(step->all_graphs + 1, sizeof(Graph));
    worker->buffers = calloc(step->all_buffers + 1, sizeof(Buffer));
    worker->ops = calloc(step->all_ops + 1, sizeof(Op));
    worker->op_memory = calloc(step->all_ops + 1, sizeof(void *));
    worker->staging = calloc(bytes, 1);
    if (!worker->comms || !worker->graphs || !worker->buffers || !worker->ops ||
        !worker->op_memory || !worker->staging)
        return worker_fail(worker, STATUS_OOM, "cannot allocate %zu bytes on the host", bytes);
    worker->comm_count = step->all_comms;
    /* Or their pages would come in one by one, and look like a slow leak. */
    explicit_bzero(worker->graphs, step->all_graphs * sizeof(Graph));
    explicit_bzero(worker->op_memory, step->all_ops * sizeof(void *));

    /* Copying each way makes the driver set up its staging now, and touches every page of ours. */
    return read_ops(worker, step->all_ops) &&
           CUDA(worker, cudaMalloc, (void **)&worker->send, bytes) &&
           CUDA(worker, cudaMalloc, (void **)&worker->receive, bytes) &&
           CUDA(worker, cudaMemcpyAsync, worker->send, worker->staging, bytes,
                cudaMemcpyHostToDevice, worker->stream) &&
           CUDA(worker, cudaMemcpyAsync, worker->staging, worker->send, bytes,
                cudaMemcpyDeviceToHost, worker->stream) &&
           (!step->any_computes || kernel_warm(worker));
}
