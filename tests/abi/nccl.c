/* Compiled against the oldest NCCL that we measure, and against the newest. */
#include "same.h"

#include "model/op.h"
#include "sensors/constants.h"
#include "sensors/nccl.h"

#include <nccl.h>

#define IS_OLDEST (NCCL_VERSION_CODE < NCCL_VERSION(2, 17, 0))

SAME_VALUE(NCCL_SUCCESS, ncclSuccess);
SAME_VALUE(NCCL_IN_PROGRESS, ncclInProgress);
SAME_VALUE(ABI_NCCL_SUM, ncclSum);
SAME_VALUE(ABI_NCCL_PROD, ncclProd);
SAME_VALUE(ABI_NCCL_MAX, ncclMax);
SAME_VALUE(ABI_NCCL_MIN, ncclMin);
SAME_VALUE(ABI_NCCL_AVG, ncclAvg);
SAME_VALUE(REDUCTION_SUM, ncclSum);
SAME_VALUE(REDUCTION_PROD, ncclProd);
SAME_VALUE(REDUCTION_MAX, ncclMax);
SAME_VALUE(REDUCTION_MIN, ncclMin);
SAME_VALUE(REDUCTION_AVG, ncclAvg);
SAME_VALUE(ABI_NCCL_INT8, ncclInt8);
SAME_VALUE(ABI_NCCL_UINT8, ncclUint8);
SAME_VALUE(ABI_NCCL_INT32, ncclInt32);
SAME_VALUE(ABI_NCCL_UINT32, ncclUint32);
SAME_VALUE(ABI_NCCL_INT64, ncclInt64);
SAME_VALUE(ABI_NCCL_UINT64, ncclUint64);
SAME_VALUE(ABI_NCCL_FLOAT16, ncclFloat16);
SAME_VALUE(ABI_NCCL_FLOAT32, ncclFloat32);
SAME_VALUE(ABI_NCCL_FLOAT64, ncclFloat64);
#if !IS_OLDEST || defined(__CUDA_BF16_TYPES_EXIST__) /* 2.16 shows it only to C++ */
SAME_VALUE(ABI_NCCL_BFLOAT16, ncclBfloat16);
#endif

SAME_SIZE(UniqueId, ncclUniqueId);
SAME_SIZE(int, ncclResult_t);
SAME_SIZE(int, ncclDataType_t);
SAME_SIZE(int, ncclRedOp_t);
SAME_SIZE(NcclComm *, ncclComm_t);

#define CONFIG(ours, theirs) SAME_FIELD(NcclConfig, ours, ncclConfig_t, theirs)
CONFIG(size, size);
CONFIG(magic, magic);
CONFIG(version, version);
CONFIG(blocking, blocking);

#if IS_OLDEST
SAME_VALUE(offsetof(NcclConfig, cga_cluster_size) + sizeof(int), sizeof(ncclConfig_t));
#else
CONFIG(cga_cluster_size, cgaClusterSize);
CONFIG(min_ctas, minCTAs);
CONFIG(max_ctas, maxCTAs);
CONFIG(net_name, netName);
CONFIG(split_share, splitShare);
CONFIG(traffic_class, trafficClass);
CONFIG(comm_name, commName);
CONFIG(collnet_enable, collnetEnable);
CONFIG(cta_policy, CTAPolicy);
CONFIG(shrink_share, shrinkShare);
CONFIG(nvls_ctas, nvlsCTAs);
CONFIG(channels_per_net_peer, nChannelsPerNetPeer);
CONFIG(nvlink_centric_sched, nvlinkCentricSched);
CONFIG(graph_usage_mode, graphUsageMode);
CONFIG(rma_contexts, numRmaCtx);
CONFIG(max_p2p_peers, maxP2pPeers);
CONFIG(graph_stream_ordering, graphStreamOrdering);
CONFIG(launch_order_implicit, launchOrderImplicit);
CONFIG(rma_signals, numRmaSig);
CONFIG(rma_eager_init, rmaEagerInit);
CONFIG(host_cft_mode, hostCftMode);
CONFIG(nvls_host_mode, nvlsHostMode);
SAME_SIZE(NcclConfig, ncclConfig_t);
SAME_VALUE(ABI_NCCL_CONFIG_VERSION, NCCL_VERSION_CODE);

SAME_VALUE(ABI_NCCL_FLOAT8_E4M3, ncclFloat8e4m3);
SAME_VALUE(ABI_NCCL_FLOAT8_E5M2, ncclFloat8e5m2);
SAME_VALUE(ABI_NCCL_SHRINK_DEFAULT, NCCL_SHRINK_DEFAULT);

SAME_VALUE(ABI_NCCL_CONFIG_MAGIC, NCCL_API_MAGIC);
SAME_VALUE(ABI_NCCL_CONFIG_UNSET, NCCL_CONFIG_UNDEF_INT);
SAME_VALUE(ABI_NCCL_NO_COLOR, NCCL_SPLIT_NOCOLOR);
SAME_VALUE(ABI_NCCL_SUSPEND_MEMORY, NCCL_SUSPEND_MEM);
SAME_VALUE(ABI_NCCL_WINDOW_SYMMETRIC, NCCL_WIN_COLL_SYMMETRIC);
SAME_SIZE(void *, ncclWindow_t);
#endif

#define REQUIRED(X)                                                                                \
    X(GetVersion, Result(int *));                                                                  \
    X(GetUniqueId, Result(Id *));                                                                  \
    X(GetErrorString, const char *(Result));                                                       \
    X(CommInitRank, Result(Handle *, int, Id, int));                                               \
    X(CommInitRankConfig, Result(Handle *, int, Id, int, Settings *));                             \
    X(CommDestroy, Result(Handle));                                                                \
    X(CommAbort, Result(Handle));                                                                  \
    X(CommCount, Result(Handle, int *));                                                           \
    X(CommUserRank, Result(Handle, int *));                                                        \
    X(CommGetAsyncError, Result(Handle, Result *));                                                \
    X(GroupStart, Result(void));                                                                   \
    X(GroupEnd, Result(void));                                                                     \
    X(AllReduce, Result(const void *, void *, size_t, Type, Reduction, Handle, Stream));           \
    X(AllGather, Result(const void *, void *, size_t, Type, Handle, Stream));                      \
    X(ReduceScatter, Result(const void *, void *, size_t, Type, Reduction, Handle, Stream));       \
    X(Broadcast, Result(const void *, void *, size_t, Type, int, Handle, Stream));                 \
    X(Reduce, Result(const void *, void *, size_t, Type, Reduction, int, Handle, Stream));         \
    X(Send, Result(const void *, size_t, Type, int, Handle, Stream));                              \
    X(Recv, Result(void *, size_t, Type, int, Handle, Stream))

#define OPTIONAL(X)                                                                                \
    X(CommSplit, Result(Handle, int, int, Handle *, Settings *));                                  \
    X(CommShrink, Result(Handle, int *, int, Handle *, Settings *, int));                          \
    X(MemAlloc, Result(void **, size_t));                                                          \
    X(MemFree, Result(void *));                                                                    \
    X(CommRegister, Result(Handle, void *, size_t, void **));                                      \
    X(CommDeregister, Result(Handle, void *));                                                     \
    X(CommWindowRegister, Result(Handle, void *, size_t, Window *, int));                          \
    X(CommWindowDeregister, Result(Handle, Window));                                               \
    X(Gather, Result(const void *, void *, size_t, Type, int, Handle, Stream));                    \
    X(Scatter, Result(const void *, void *, size_t, Type, int, Handle, Stream));                   \
    X(CommSuspend, Result(Handle, int));                                                           \
    X(CommResume, Result(Handle))

#define OURS(name, signature) HAS_SIGNATURE(*MEMBER(Nccl, name), signature)
#define THEIRS(name, signature) HAS_SIGNATURE(nccl##name, signature)

typedef cudaStream_t Stream;

void our_functions(void)
{
    typedef int Result, Type, Reduction;
    typedef NcclComm *Handle;
    typedef UniqueId Id;
    typedef NcclConfig Settings;
    typedef void *Window;
    REQUIRED(OURS);
    OPTIONAL(OURS);
}

void their_functions(void)
{
    typedef ncclResult_t Result;
    typedef ncclDataType_t Type;
    typedef ncclRedOp_t Reduction;
    typedef ncclComm_t Handle;
    typedef ncclUniqueId Id;
    typedef ncclConfig_t Settings;
    REQUIRED(THEIRS);
#if !IS_OLDEST
    typedef ncclWindow_t Window;
    OPTIONAL(THEIRS);
#endif
}
