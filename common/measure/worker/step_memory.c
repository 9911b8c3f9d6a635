/* Steps that allocate and free a workload's own buffers, and register them with NCCL. */
#include "measure/worker/worker.h"

#include "sensors/constants.h"

#include <string.h>

static Buffer *make(Worker *worker, const Step *step)
{
    Buffer *buffer = &worker->buffers[step->buffer];
    *buffer = (Buffer){.made_by = step->kind, .bytes = step->bytes};
    return buffer;
}

bool step_alloc(Worker *worker, const Step *step)
{
    Buffer *buffer = make(worker, step);
    if (!rank_set_has(&step->members.ranks, worker->request.rank))
        return true;
    if (step->leaves_free) {
        int64_t share = (worker->free_bytes - step->bytes) / worker->request.fillers;
        buffer->bytes = share > 0 ? share / GRANULE_BYTES * GRANULE_BYTES : 0;
    }
    return !buffer->bytes || CUDA(worker, cudaMalloc, &buffer->memory, buffer->bytes);
}

bool step_mem_alloc(Worker *worker, const Step *step)
{
    if (!NCCL_HAS(worker, MemAlloc, "2.19"))
        return false;
    Buffer *buffer = make(worker, step);
    return !rank_set_has(&step->members.ranks, worker->request.rank) ||
           NCCL(worker, MemAlloc, &buffer->memory, buffer->bytes);
}

bool step_managed(Worker *worker, const Step *step)
{
    Buffer *buffer = make(worker, step);
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (!CUDA(worker, cudaMemGetInfo, &free_bytes, &total_bytes))
        return false;
    /* Managed memory never fails to allocate: it thrashes, and can hang the GPU. */
    if (buffer->bytes * worker->request.ranks_on_gpu > free_bytes / 2)
        return worker_fail(worker, STATUS_OOM, "it would take over half of the GPU's free memory");
    if (!CUDA(worker, cudaMallocManaged, &buffer->memory, buffer->bytes, cudaMemAttachGlobal))
        return false;
    memset(buffer->memory, 1, buffer->bytes);
    return CUDA(worker, cudaMemsetAsync, buffer->memory, 2, buffer->bytes, worker->stream);
}

bool step_free(Worker *worker, const Step *step)
{
    const Buffer *buffer = &worker->buffers[step->buffer];
    if (!worker_has_buffer(worker, step->buffer))
        return false;
    if (buffer->made_by == STEP_MEM_ALLOC && buffer->memory)
        return NCCL(worker, MemFree, buffer->memory);
    return CUDA(worker, cudaFree, buffer->memory);
}

/* Sets `*comm` to NULL on a rank with nothing to do: it lacks the buffer, or is no member. */
static bool find_both(Worker *worker, const Step *step, NcclComm **comm)
{
    *comm = worker->buffers[step->buffer].memory ? worker->comms[step->comm].handle : NULL;
    return worker_has_comm(worker, step->comm) && worker_has_buffer(worker, step->buffer);
}

bool step_register(Worker *worker, const Step *step)
{
    Buffer *buffer = &worker->buffers[step->buffer];
    NcclComm *comm = NULL;
    return NCCL_HAS(worker, CommRegister, "2.19") && find_both(worker, step, &comm) &&
           (!comm ||
            NCCL(worker, CommRegister, comm, buffer->memory, buffer->bytes, &buffer->registration));
}

/* 2.19 gives no handle where it has nothing to register, and then refuses to be given none. */
bool step_deregister(Worker *worker, const Step *step)
{
    void *registration = worker->buffers[step->buffer].registration;
    NcclComm *comm = NULL;
    return NCCL_HAS(worker, CommDeregister, "2.19") && find_both(worker, step, &comm) &&
           (!comm || !registration || NCCL(worker, CommDeregister, comm, registration));
}

bool step_window_register(Worker *worker, const Step *step)
{
    Buffer *buffer = &worker->buffers[step->buffer];
    NcclComm *comm = NULL;
    return NCCL_HAS(worker, CommWindowRegister, "2.27") && find_both(worker, step, &comm) &&
           (!comm || NCCL(worker, CommWindowRegister, comm, buffer->memory, buffer->bytes,
                          &buffer->registration, ABI_NCCL_WINDOW_SYMMETRIC));
}

bool step_window_deregister(Worker *worker, const Step *step)
{
    NcclComm *comm = NULL;
    return NCCL_HAS(worker, CommWindowDeregister, "2.27") && find_both(worker, step, &comm) &&
           (!comm ||
            NCCL(worker, CommWindowDeregister, comm, worker->buffers[step->buffer].registration));
}
