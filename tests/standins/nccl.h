/* The parts of the stand-in NCCL. It is built once per release, with VERSION_CODE set. */
#pragma once

#include "standin.h"

#include "worker/nccl.h"

#include <stdatomic.h>
#include <stdio.h>

enum { NCCL_CUDA_ERROR = 1, NCCL_SYSTEM_ERROR = 2, NCCL_INVALID_USAGE = 5 };

#define MAX_RANKS 16
#define MAX_MESSAGE_BYTES (40 * MIB)
#define MAX_OWNED 4096

typedef struct {
    char host[64];
    char uuid[16];
} Peer;

/* What the ranks of a communicator share. */
typedef struct {
    atomic_int arrivals;
    Peer peers[MAX_RANKS];
    float data[MAX_RANKS][MAX_MESSAGE_BYTES / sizeof(float)];
} Board;

struct NcclComm {
    char id[100];
    int rank, ranks;
    Board *board;
    int meetings, splits;
    int channels;
    bool shares, connected;
    void *owned[MAX_OWNED];
    int owned_count;
};

#define LOG(level, ...) (printf("host:1:1 [0] NCCL " level " "), printf(__VA_ARGS__), printf("\n"))

void comm_meet(NcclComm *comm);

/* Device memory that lasts as long as `comm`, or as the process for NULL. */
int comm_allocate(NcclComm *comm, int64_t bytes);

/* Acts out the fault that is due in this function, and gives the result to return. */
int nccl_fault(const char *function);

/* Logs the transport and HCAs that this rank would use, and sets `channels`. */
int network_connect(NcclComm *comm, bool crosses_nodes);

int ncclGetVersion(int *code);
int ncclGetUniqueId(UniqueId *id);
const char *ncclGetErrorString(int result);
int ncclCommInitRank(NcclComm **comm, int ranks, UniqueId id, int rank);
int ncclCommInitRankConfig(NcclComm **comm, int ranks, UniqueId id, int rank, NcclConfig *config);
int ncclCommSplit(NcclComm *parent, int color, int key, NcclComm **comm, NcclConfig *config);
int ncclCommDestroy(NcclComm *comm);
int ncclCommGetAsyncError(NcclComm *comm, int *result);
int ncclGroupStart(void);
int ncclGroupEnd(void);
int ncclAllReduce(const void *send, void *receive, size_t count, int type, int op, NcclComm *comm,
                  cudaStream_t stream);
int ncclAllGather(const void *send, void *receive, size_t count, int type, NcclComm *comm,
                  cudaStream_t stream);
int ncclReduceScatter(const void *send, void *receive, size_t count, int type, int op,
                      NcclComm *comm, cudaStream_t stream);
int ncclBroadcast(const void *send, void *receive, size_t count, int type, int root, NcclComm *comm,
                  cudaStream_t stream);
int ncclSend(const void *send, size_t count, int type, int peer, NcclComm *comm,
             cudaStream_t stream);
int ncclRecv(void *receive, size_t count, int type, int peer, NcclComm *comm, cudaStream_t stream);
