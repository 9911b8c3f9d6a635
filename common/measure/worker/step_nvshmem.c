/* NVSHMEM's steps, and the id that its init needs. */
#include "measure/worker/worker.h"

#include <inttypes.h>
#include <string.h>

static bool check(Worker *worker, const char *function, int result)
{
    return !result || worker_fail(worker, STATUS_FAILED, "%s returned %d", function, result);
}

bool nvshmem_make_id(Worker *worker)
{
    int version = NVSHMEM_VERSION_OF(UniqueId);
    memcpy(&worker->reply.id, &version, sizeof version);
    return check(worker, "nvshmemx_get_uniqueid", worker->nvshmem.get_unique_id(&worker->reply.id));
}

bool step_nvshmem_init(Worker *worker, const Step *step)
{
    (void)step;
    const Request *request = &worker->request;
    /* NVSHMEM keeps a pointer to the id, so it must outlive this request. */
    worker->nvshmem_id = request->id;
    NvshmemInitAttr attr = {
        .version = NVSHMEM_VERSION_OF(NvshmemInitAttr),
        .args = {.version = NVSHMEM_VERSION_OF(NvshmemInitArgs),
                 .id_args = {NVSHMEM_VERSION_OF(NvshmemIdArgs), &worker->nvshmem_id, request->rank,
                             request->ranks}},
    };
    if (!check(worker, "nvshmemx_hostlib_init_attr",
               worker->nvshmem.init(NVSHMEM_INIT_WITH_UNIQUE_ID, &attr)))
        return false;
    int pes = worker->nvshmem.count_pes();
    return pes == request->ranks ||
           worker_fail(worker, STATUS_FAILED, "NVSHMEM has %d PEs, not %d", pes, request->ranks);
}

bool step_nvshmem_malloc(Worker *worker, const Step *step)
{
    void *memory = worker->nvshmem.allocate(step->bytes);
    worker->buffers[step->buffer] =
        (Buffer){.memory = memory, .bytes = step->bytes, .made_by = step->kind};
    return memory || worker_fail(worker, STATUS_OOM,
                                 "nvshmem_malloc found no room for %" PRId64 " bytes", step->bytes);
}

bool step_nvshmem_free(Worker *worker, const Step *step)
{
    worker->nvshmem.release(worker->buffers[step->buffer].memory);
    return true;
}

bool step_nvshmem_finalize(Worker *worker, const Step *step)
{
    (void)step;
    worker->nvshmem.finalize();
    return true;
}
