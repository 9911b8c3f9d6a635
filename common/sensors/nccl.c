#include "sensors/nccl.h"

#include "sensors/constants.h"
#include "sensors/symbols.h"

#define OLDEST_VERSION_CODE 21600

#define UNSET_FIELD(field, since) .field = ABI_NCCL_CONFIG_UNSET,

NcclConfig nccl_default_config(void)
{
    NcclConfig config = {.size = sizeof(NcclConfig),
                         .magic = ABI_NCCL_CONFIG_MAGIC,
                         .version = ABI_NCCL_CONFIG_VERSION,
                         CONFIG_FIELDS(UNSET_FIELD)};
    config.blocking = 1; /* 2.16 refuses to have it unset */
    return config;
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

bool nccl_load(Nccl *nccl, const char *path, Problem *problem)
{
    /* Global, as when an application links it: network plugins look NCCL's symbols up. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return problem_set(problem, "%s", dlerror());
    int *code = &nccl->version_code;
    if (!BIND(GetVersion) || nccl->GetVersion(code) != NCCL_SUCCESS)
        return problem_set(problem, "%s is not NCCL: it has no ncclGetVersion", path);
    if (*code < OLDEST_VERSION_CODE)
        return problem_set(problem,
                           "%s is older than 2.16, the first release that ncclmem measures", path);
    if (!bind_required(nccl, library))
        return problem_set(problem, "%s", dlerror());
    bind_optional(nccl, library);
    nccl->library = library;
    return true;
}
