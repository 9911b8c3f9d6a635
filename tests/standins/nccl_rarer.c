/* The stand-in NCCL's functions that only a recorded job calls. */
#include "nccl.h"

#include <cuda_runtime_api.h>
#include <unistd.h>

int ncclCommInitAll(NcclComm **comms, int count, const int *devices);
int ncclCommInitRankScalable(NcclComm **comm, int ranks, int rank, int count, UniqueId *ids,
                             NcclConfig *config);
int ncclCommGrow(NcclComm *parent, int ranks, const UniqueId *id, int rank, NcclComm **comm,
                 NcclConfig *config);
int ncclAllReduceConfig(const void *send, void *receive, size_t count, int type, int op,
                        NcclComm *comm, cudaStream_t stream, const void *config);

/* It meets no peer, and so can make no call with one. */
static int create_alone(NcclComm **comm, int ranks, int rank)
{
    static int made;
    UniqueId id = {0};
    snprintf(id.bytes, sizeof id.bytes, "alone-%d-%d", getpid(), made++);
    int result = ncclCommInitRank(comm, 1, id, 0);
    (*comm)->rank = rank;
    (*comm)->ranks = ranks;
    return result;
}

int ncclCommInitAll(NcclComm **comms, int count, const int *devices)
{
    int result = NCCL_SUCCESS;
    for (int i = 0; i < count && !result; i++) {
        cudaSetDevice(devices ? devices[i] : i);
        result = create_alone(&comms[i], count, i);
    }
    return result;
}

int ncclCommInitRankScalable(NcclComm **comm, int ranks, int rank, int count, UniqueId *ids,
                             NcclConfig *config)
{
    return count > 0 && !config ? ncclCommInitRank(comm, ranks, *ids, rank) : NCCL_INVALID_USAGE;
}

/* The ranks meet on a board that is named after how many grows the job has made. */
int ncclCommGrow(NcclComm *parent, int ranks, const UniqueId *id, int rank, NcclComm **comm,
                 NcclConfig *config)
{
    static int grows;
    if (config || (parent ? rank != -1 : !id))
        return NCCL_INVALID_USAGE;
    UniqueId board = {0};
    snprintf(board.bytes, sizeof board.bytes, "grown-%d-%d", getppid(), grows++);
    return ncclCommInitRank(comm, ranks, board, parent ? parent->rank : rank);
}

int ncclAllReduceConfig(const void *send, void *receive, size_t count, int type, int op,
                        NcclComm *comm, cudaStream_t stream, const void *config)
{
    (void)config;
    return ncclAllReduce(send, receive, count, type, op, comm, stream);
}
