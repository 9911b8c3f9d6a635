/* The part of NCCL's ABI that we use. It is the same in every release from 2.16 on. */
#pragma once

#include "model/config.h"

#include <stddef.h>

typedef struct NcclComm NcclComm;
struct CUstream_st;

typedef struct {
    char bytes[128];
} UniqueId;

enum { NCCL_SUCCESS = 0, NCCL_IN_PROGRESS = 7 };

/* ncclConfig_t as 2.32.7 has it. Older releases read the part that they know. */
typedef struct {
    size_t size;
    unsigned magic, version;
    int blocking, cga_cluster_size, min_ctas, max_ctas;
    const char *net_name;
    int split_share, traffic_class;
    const char *comm_name;
    int collnet_enable, cta_policy, shrink_share, nvls_ctas;
    int channels_per_net_peer, nvlink_centric_sched;
    int graph_usage_mode, rma_contexts;
    int max_p2p_peers, graph_stream_ordering;
    int launch_order_implicit, rma_signals, rma_eager_init, host_cft_mode, nvls_host_mode;
} NcclConfig;

/* ncclBroadcast, ncclGather and ncclScatter. */
typedef int NcclRooted(const void *send, void *receive, size_t count, int type, int root,
                       NcclComm *comm, struct CUstream_st *stream);

typedef struct {
    int version_code; /* 0 until a library is loaded */
    int (*GetVersion)(int *code);
    int (*GetUniqueId)(UniqueId *id);
    const char *(*GetErrorString)(int result);
    int (*CommInitRank)(NcclComm **comm, int ranks, UniqueId id, int rank);
    int (*CommInitRankConfig)(NcclComm **comm, int ranks, UniqueId id, int rank,
                              NcclConfig *config);
    int (*CommDestroy)(NcclComm *comm);
    int (*CommAbort)(NcclComm *comm);
    int (*CommCount)(NcclComm *comm, int *ranks);
    int (*CommUserRank)(NcclComm *comm, int *rank);
    int (*CommGetAsyncError)(NcclComm *comm, int *result);
    int (*GroupStart)(void);
    int (*GroupEnd)(void);
    int (*AllReduce)(const void *send, void *receive, size_t count, int type, int op,
                     NcclComm *comm, struct CUstream_st *stream);
    int (*AllGather)(const void *send, void *receive, size_t count, int type, NcclComm *comm,
                     struct CUstream_st *stream);
    int (*ReduceScatter)(const void *send, void *receive, size_t count, int type, int op,
                         NcclComm *comm, struct CUstream_st *stream);
    NcclRooted *Broadcast;
    int (*Reduce)(const void *send, void *receive, size_t count, int type, int op, int root,
                  NcclComm *comm, struct CUstream_st *stream);
    int (*Send)(const void *send, size_t count, int type, int peer, NcclComm *comm,
                struct CUstream_st *stream);
    int (*Recv)(void *receive, size_t count, int type, int peer, NcclComm *comm,
                struct CUstream_st *stream);

    /* NULL in releases that do not have them. */
    int (*CommSplit)(NcclComm *parent, int color, int key, NcclComm **comm, NcclConfig *config);
    int (*CommShrink)(NcclComm *parent, int *leaving, int count, NcclComm **comm,
                      NcclConfig *config, int flags);
    int (*MemAlloc)(void **memory, size_t bytes);
    int (*MemFree)(void *memory);
    int (*CommRegister)(NcclComm *comm, void *memory, size_t bytes, void **registration);
    int (*CommDeregister)(NcclComm *comm, void *registration);
    int (*CommWindowRegister)(NcclComm *comm, void *memory, size_t bytes, void **window, int flags);
    int (*CommWindowDeregister)(NcclComm *comm, void *window);
    NcclRooted *Gather, *Scatter;
    int (*CommSuspend)(NcclComm *comm, int flags);
    int (*CommResume)(NcclComm *comm);
} Nccl;
