/* The parts of the stand-in NCCL. It is built once per release, with VERSION_CODE set. */
#pragma once

#include "standin.h"

#include "model/op.h"
#include "sensors/nccl.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { NCCL_CUDA_ERROR = 1, NCCL_SYSTEM_ERROR = 2, NCCL_INVALID_USAGE = 5 };

#define MAX_RANKS 32
#define BOARD_DATA_BYTES (640 * MIB) /* which its ranks share evenly */
#define MAX_OWNED 4096

typedef struct {
    char host[64];
    char uuid[16];
    char bus_id[16]; /* on a described machine */
} Peer;

/* What the ranks of a communicator share. */
typedef struct {
    atomic_int arrivals;
    Peer peers[MAX_RANKS];
    int colors[MAX_RANKS];
    atomic_int sent[MAX_RANKS][MAX_RANKS],
        taken[MAX_RANKS][MAX_RANKS]; /* by sender, then receiver */
    char data[BOARD_DATA_BYTES];
} Board;

struct NcclComm {
    char id[100];
    int rank, ranks;
    Board *board;
    int meetings, splits, shrinks;
    int turns[2][MAX_RANKS]; /* receives, and sends, so far */
    int channels;
    size_t multicast_bytes;
    void *p2p_buffer;
    bool shares, connected, has_pat, non_blocking;
    int polls_left; /* before a non-blocking call has finished */
    void *owned[MAX_OWNED];
    int owned_count;
};

#define LOG(level, ...)                                                                            \
    (getenv("NCCL_DEBUG") ? printf("host:1:1 [0] NCCL " level " "), printf(__VA_ARGS__),           \
     printf("\n")         : 0)

void comm_meet(NcclComm *comm);

/* Device memory that lasts as long as `comm`, or as the process for NULL. */
int ncclCudaCalloc(NcclComm *comm, const char *driver_function, int64_t bytes);

/* For functions that have a name of the real NCCL's, which `explain` must find on the stack. */
#define NAMED __attribute__((noinline)) static

/* The result of a call that has started well. A non-blocking one must then be polled. */
int comm_started(NcclComm *comm);

/* Acts out the fault that is due in this function, and gives the result to return. */
int nccl_fault(const char *function);

/* Reduces one element into another. An average is a sum, and then a division of `ranks`. */
void element_reduce(int type, int reduction, char *sum, const char *term);
void element_divide(int type, char *sum, int ranks);
size_t element_size(int type);

/* Logs the transport and HCAs that this rank would use, and sets `channels`. */
int network_connect(NcclComm *comm, bool crosses_nodes);

/* On a node whose topology file has GPUs, it goes through the driver, as a twin needs it to. */
bool machine_is_described(void);
void machine_bus_id(char *bus_id, int size);
int machine_connect(NcclComm *comm, int local_ranks);
int machine_disconnect(const NcclComm *comm);
int machine_launch(cudaStream_t stream, Work work);

/* Each has the type that the worker gives it, so that the two cannot drift apart. */
#define DECLARE(function) __typeof__(*((Nccl *)0)->function) nccl##function
DECLARE(GetVersion);
DECLARE(GetUniqueId);
DECLARE(GetErrorString);
DECLARE(CommInitRank);
DECLARE(CommInitRankConfig);
DECLARE(CommSplit);
DECLARE(CommShrink);
DECLARE(CommDestroy);
DECLARE(CommAbort);
DECLARE(CommCount);
DECLARE(CommUserRank);
DECLARE(CommGetAsyncError);
DECLARE(CommSuspend);
DECLARE(CommResume);
DECLARE(MemAlloc);
DECLARE(MemFree);
DECLARE(CommRegister);
DECLARE(CommDeregister);
DECLARE(CommWindowRegister);
DECLARE(CommWindowDeregister);
DECLARE(GroupStart);
DECLARE(GroupEnd);
DECLARE(AllReduce);
DECLARE(AllGather);
DECLARE(ReduceScatter);
DECLARE(Broadcast);
DECLARE(Reduce);
DECLARE(Gather);
DECLARE(Scatter);
DECLARE(Send);
DECLARE(Recv);

typedef struct {
    int ranks, rank, stride;
} Team;

Team ncclFutureTeam(NcclComm *comm);
