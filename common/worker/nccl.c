#include "worker/nccl.h"

#include "worker/reply.h"
#include "worker/symbols.h"

#include <dlfcn.h>
#include <stdlib.h>

#define OLDEST_VERSION_CODE 21600
#define UNSET INT_MIN

_Static_assert(sizeof(NcclConfig) == 96, "NcclConfig must match ncclConfig_t of NCCL 2.30.7");

NcclConfig nccl_default_config(void)
{
    return (NcclConfig){
        .size = sizeof(NcclConfig),
        .magic = 0xcafebeef,
        .version = 23007,
        .blocking = 1,
        .cga_cluster_size = UNSET,
        .min_ctas = UNSET,
        .max_ctas = UNSET,
        .split_share = UNSET,
        .traffic_class = UNSET,
        .collnet_enable = UNSET,
        .cta_policy = UNSET,
        .shrink_share = UNSET,
        .nvls_ctas = UNSET,
        .channels_per_net_peer = UNSET,
        .nvlink_centric_sched = UNSET,
        .graph_usage_mode = UNSET,
        .rma_contexts = UNSET,
        .max_p2p_peers = UNSET,
        .graph_stream_ordering = UNSET,
    };
}

#define BIND(function) symbol_bind(library, "nccl" #function, &nccl->function)

static bool bind_required(Nccl *nccl, void *library)
{
    return BIND(GetUniqueId) && BIND(GetErrorString) && BIND(CommInitRank) &&
           BIND(CommInitRankConfig) && BIND(CommDestroy) && BIND(CommGetAsyncError) &&
           BIND(GroupStart) && BIND(GroupEnd) && BIND(AllReduce) && BIND(AllGather) &&
           BIND(ReduceScatter) && BIND(Broadcast) && BIND(Send) && BIND(Recv);
}

bool nccl_load(Nccl *nccl, const char *path, Reply *reply)
{
    /* Global, as when an application links it: network plugins look NCCL's symbols up. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return reply_fail(reply, STATUS_FAILED, "%s", dlerror());
    int *code = &reply->library.version_code;
    if (!BIND(GetVersion) || nccl->GetVersion(code) != NCCL_SUCCESS)
        return reply_fail(reply, STATUS_FAILED, "%s is not NCCL: it has no ncclGetVersion", path);
    if (*code < OLDEST_VERSION_CODE)
        return reply_fail(reply, STATUS_FAILED,
                          "%s is older than 2.16, the first release that ncclmem measures", path);
    if (!bind_required(nccl, library))
        return reply_fail(reply, STATUS_FAILED, "%s", dlerror());
    BIND(CommSplit);

    Dl_info origin;
    if (!dladdr(dlsym(library, "ncclGetVersion"), &origin) ||
        !realpath(origin.dli_fname, reply->library.path))
        return reply_fail(reply, STATUS_FAILED, "cannot tell which file %s is", path);
    return true;
}
