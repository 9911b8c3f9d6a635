/* Loads NCCL and NVSHMEM, and binds the functions that steps call. */
#include "measure/worker/worker.h"

#include "sensors/symbols.h"

#include <stdlib.h>

#define OLDEST_NCCL_CODE 21600

/* Puts the version, and the real path of the file that defines `symbol`, in the reply. */
static bool identify(Worker *worker, void *library, const char *symbol, int version_code)
{
    Dl_info origin;
    worker->reply.library.version_code = version_code;
    return (dladdr(dlsym(library, symbol), &origin) &&
            realpath(origin.dli_fname, worker->reply.library.path)) ||
           worker_fail(worker, STATUS_FAILED, "cannot tell which file holds %s", symbol);
}

#define BIND(function) symbol_bind(library, "nccl" #function, &nccl->function)

static bool bind_required(Nccl *nccl, void *library)
{
    return BIND(GetUniqueId) && BIND(GetErrorString) && BIND(CommInitRank) &&
           BIND(CommInitRankConfig) && BIND(CommDestroy) && BIND(CommAbort) && BIND(CommCount) &&
           BIND(CommUserRank) && BIND(Reduce) && BIND(CommGetAsyncError) && BIND(GroupStart) &&
           BIND(GroupEnd) && BIND(AllReduce) && BIND(AllGather) && BIND(ReduceScatter) &&
           BIND(Broadcast) && BIND(Send) && BIND(Recv);
}

static void bind_optional(Nccl *nccl, void *library)
{
    BIND(CommSplit);
    BIND(CommShrink);
    BIND(MemAlloc);
    BIND(MemFree);
    BIND(CommRegister);
    BIND(CommDeregister);
    BIND(CommWindowRegister);
    BIND(CommWindowDeregister);
    BIND(Gather);
    BIND(Scatter);
    BIND(CommSuspend);
    BIND(CommResume);
}

static bool bind_nccl(Worker *worker, void *library)
{
    Nccl *nccl = &worker->nccl;
    const char *path = worker->request.path;
    if (!BIND(GetVersion) || nccl->GetVersion(&nccl->version_code) != NCCL_SUCCESS)
        return worker_fail(worker, STATUS_FAILED, "%s is not NCCL: it has no ncclGetVersion", path);
    if (nccl->version_code < OLDEST_NCCL_CODE)
        return worker_fail(worker, STATUS_FAILED,
                           "%s is older than 2.16, the first release that ncclmem measures", path);
    if (!bind_required(nccl, library))
        return worker_fail(worker, STATUS_FAILED, "%s", dlerror());
    bind_optional(nccl, library);
    return identify(worker, library, "ncclGetVersion", nccl->version_code);
}

static bool bind_nvshmem(Worker *worker, void *library)
{
    Nvshmem *nvshmem = &worker->nvshmem;
    void (*get_version)(int *major, int *minor, int *patch) = NULL;
    if (!symbol_bind(library, "nvshmemx_vendor_get_version_info", &get_version) ||
        !symbol_bind(library, "nvshmemx_get_uniqueid", &nvshmem->get_unique_id) ||
        !symbol_bind(library, "nvshmemx_hostlib_init_attr", &nvshmem->init) ||
        !symbol_bind(library, "nvshmemx_hostlib_finalize", &nvshmem->finalize) ||
        !symbol_bind(library, "nvshmem_n_pes", &nvshmem->count_pes) ||
        !symbol_bind(library, "nvshmem_malloc", &nvshmem->allocate) ||
        !symbol_bind(library, "nvshmem_free", &nvshmem->release))
        return worker_fail(worker, STATUS_FAILED, "not the host library of NVSHMEM 3: %s",
                           dlerror());

    int major = 0;
    int minor = 0;
    int patch = 0;
    get_version(&major, &minor, &patch);
    return identify(worker, library, "nvshmem_malloc", major * 10000 + minor * 100 + patch);
}

bool library_load(Worker *worker)
{
    /* Global, as when an application links it: network plugins look NCCL's symbols up. */
    void *library = dlopen(worker->request.path, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return worker_fail(worker, STATUS_FAILED, "%s", dlerror());
    return worker->request.kind == REQUEST_LOAD_NCCL ? bind_nccl(worker, library)
                                                     : bind_nvshmem(worker, library);
}
