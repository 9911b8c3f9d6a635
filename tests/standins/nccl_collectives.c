/*
 * The stand-in NCCL's collectives, which give true results. The process's first costs 30 MiB for
 * good, and a communicator's first 4 per channel. In 2.19, each captured call or group costs 2
 * unless cuMem is off.
 */
#include "nccl.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { AVERAGE = 4, FIRST_FLOAT8 = 10 };

typedef struct {
    Collective collective; /* COLLECTIVE_SENDRECV for a send or a receive */
    const void *send;
    void *receive;
    size_t count;
    int type;
    NcclComm *comm;
    int reduction;
    int peer; /* or root */
    bool corrupts;
} Call;

#define MAX_TRANSFERS 512

static struct {
    int depth;
    NcclComm *comm; /* of the last call, or NULL before the first */
    Call transfers[MAX_TRANSFERS + 1];
    int transfer_count;
    cudaStream_t stream;
} group;

static size_t room_of(const NcclComm *comm)
{
    return BOARD_DATA_BYTES / MIB / comm->ranks * MIB;
}

static char *data_of(const NcclComm *comm, int rank)
{
    return comm->board->data + rank * room_of(comm);
}

/* Fills `result` from what every rank has put on the board, and returns its length. */
static size_t combine(const Call *call, char *result)
{
    const NcclComm *comm = call->comm;
    Collective kind = call->collective;
    size_t size = element_size(call->type);
    size_t bytes = call->count * size;
    size_t own =
        kind == COLLECTIVE_REDUCESCATTER || kind == COLLECTIVE_SCATTER ? comm->rank * bytes : 0;
    bool gathers = kind == COLLECTIVE_ALLGATHER || kind == COLLECTIVE_GATHER;
    bool copies = kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER;
    if (comm->rank != call->peer && (kind == COLLECTIVE_GATHER || kind == COLLECTIVE_REDUCE))
        return 0;
    memcpy(result, data_of(comm, copies ? call->peer : 0) + own, bytes);
    for (int rank = 1; rank < comm->ranks && !copies; rank++) {
        if (gathers)
            memcpy(result + rank * bytes, data_of(comm, rank), bytes);
        for (size_t at = 0; !gathers && at < bytes; at += size)
            element_reduce(call->type, call->reduction, result + at,
                           data_of(comm, rank) + own + at);
    }
    for (size_t at = 0; call->reduction == AVERAGE && at < bytes; at += size)
        element_divide(call->type, result + at, comm->ranks);
    return gathers ? comm->ranks * bytes : bytes;
}

static void deliver(const Call *call, char *result, size_t bytes)
{
    if (call->corrupts && bytes)
        result[bytes - 1] ^= call->reduction == AVERAGE ? 8 : 1;
    cudaMemcpyAsync(call->receive, result, bytes, cudaMemcpyDefault, NULL);
}

static void run_collective(void *data)
{
    const Call *call = data;
    NcclComm *comm = call->comm;
    size_t bytes = call->count * element_size(call->type);
    bool scatters =
        call->collective == COLLECTIVE_REDUCESCATTER || call->collective == COLLECTIVE_SCATTER;
    size_t sent = scatters ? bytes * comm->ranks : bytes;
    if (sent > room_of(comm) || !sent)
        abort();
    cudaMemcpyAsync(data_of(comm, comm->rank), call->send, sent, cudaMemcpyDefault, NULL);
    comm_meet(comm);
    char *result = malloc(bytes * comm->ranks);
    deliver(call, result, combine(call, result));
    free(result);
    comm_meet(comm);
}

/* False while it waits for its peer. `turn` counts the transfers between the two, from 1. */
static bool advance(const Call *call, int turn)
{
    Board *board = call->comm->board;
    int from = call->send ? call->comm->rank : call->peer;
    int to = call->send ? call->peer : call->comm->rank;
    size_t room = room_of(call->comm) / call->comm->ranks / sizeof(double) * sizeof(double);
    size_t bytes = call->count * element_size(call->type);
    char *slot = data_of(call->comm, from) + to * room;
    if (bytes > room)
        abort();
    if (board->taken[from][to] == turn - 1 && call->send && board->sent[from][to] < turn) {
        cudaMemcpyAsync(slot, call->send, bytes, cudaMemcpyDefault, NULL);
        board->sent[from][to]++;
    } else if (board->taken[from][to] == turn - 1 && !call->send && board->sent[from][to] == turn) {
        deliver(call, slot, bytes);
        board->taken[from][to]++;
    }
    return board->taken[from][to] >= turn;
}

/* `data` is sends and receives, and then a call with no communicator. */
static void run_transfers(void *data)
{
    const Call *calls = data;
    int turns[MAX_TRANSFERS];
    int count = 0;
    for (; calls[count].comm; count++) {
        const Call *call = &calls[count];
        turns[count] = ++call->comm->turns[call->send != NULL][call->peer];
    }
    for (bool waits = true; waits; usleep(20)) {
        waits = false;
        for (int i = 0; i < count; i++)
            waits |= !advance(&calls[i], turns[i]);
    }
}

static int reserve_stack(const uint64_t *arguments)
{
    driver_set_stack(arguments[0]);
    return ncclCudaCalloc(NULL, NULL, 30 * MIB);
}

NAMED int ncclLaunchKernel(void)
{
    return driver_call("cuLaunchKernelEx", (uint64_t[4]){1500}, reserve_stack);
}

NAMED void *sendProxyConnect(void *data)
{
    NcclComm *comm = data;
    return ncclCudaCalloc(comm, "cuMemCreate", 4 * MIB * comm->channels) ? NULL : comm;
}

/* The real one's proxy is a thread too. */
static int connect_by_proxy(NcclComm *comm)
{
    pthread_t proxy;
    void *connected = NULL;
    if (pthread_create(&proxy, NULL, sendProxyConnect, comm) == 0)
        pthread_join(proxy, &connected);
    return connected ? NCCL_SUCCESS : NCCL_CUDA_ERROR;
}

/* From 8 ranks, an all-gather of up to STANDIN_PAT elements a rank takes 4 MiB for each of PAT's
 * peers. */
static int connect_pat(const char *function, const Call *call)
{
    NcclComm *comm = call->comm;
    if (comm->has_pat || comm->ranks < 8 || strcmp(function, "ncclAllGather") != 0 ||
        (int64_t)call->count > standin_number("STANDIN_PAT", 0))
        return NCCL_SUCCESS;
    comm->has_pat = true;
    bool is_peer[MAX_RANKS] = {0};
    for (int distance = 1; distance < comm->ranks; distance *= 2)
        is_peer[distance] = is_peer[comm->ranks - distance] = true;
    int64_t peers = 0;
    for (int rank = 0; rank < comm->ranks; rank++)
        peers += is_peer[rank];
    return ncclCudaCalloc(comm, "cuMemCreate", peers * 4 * MIB);
}

NAMED int uploadWork(NcclComm *comm)
{
    return ncclCudaCalloc(comm, "cuMemCreate", 2 * MIB);
}

static int enqueue(const char *function, void (*run)(void *), Call *calls, int count,
                   cudaStream_t stream)
{
    static bool launched;
    NcclComm *comm = calls->comm;
    bool knows_type = calls->type < FIRST_FLOAT8 || VERSION_CODE >= 22400;
    int result = comm->polls_left || !knows_type ? NCCL_INVALID_USAGE : nccl_fault(function);
    if (!result && !launched && !machine_is_described())
        result = ncclLaunchKernel();
    if (!result && !comm->connected)
        result = connect_by_proxy(comm);
    launched = comm->connected = true;
    result = result ? result : connect_pat(function, calls);
    bool corrupts = *standin_fault("result");
    for (int i = 0; i < count; i++)
        calls[i].corrupts = corrupts;

    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(stream, &capture);
    bool starts_plan = !group.depth || !group.comm;
    group.comm = comm;
    if (!result && capture && starts_plan && VERSION_CODE / 100 == 219 &&
        standin_number("NCCL_CUMEM_ENABLE", 1))
        result = uploadWork(comm);
    if (result)
        return result;
    Work work = {run, calls, count * sizeof *calls, false};
    if (!machine_is_described())
        stream_add(stream, work);
    else if (machine_launch(stream, work))
        return NCCL_CUDA_ERROR;
    return group.depth ? NCCL_SUCCESS : comm_started(comm);
}

#define DEFINE(function, kind, reduction, peer, ...)                                               \
    int nccl##function(const void *send, void *receive, size_t count, int type, __VA_ARGS__,       \
                       cudaStream_t stream)                                                        \
    {                                                                                              \
        Call call = {kind, send, receive, count, type, comm, reduction, peer, false};              \
        return enqueue(__func__, run_collective, &call, 1, stream);                                \
    }

DEFINE(AllReduce, COLLECTIVE_ALLREDUCE, op, 0, int op, NcclComm *comm)
DEFINE(AllGather, COLLECTIVE_ALLGATHER, 0, 0, NcclComm *comm)
DEFINE(ReduceScatter, COLLECTIVE_REDUCESCATTER, op, 0, int op, NcclComm *comm)
DEFINE(Broadcast, COLLECTIVE_BROADCAST, 0, root, int root, NcclComm *comm)
DEFINE(Reduce, COLLECTIVE_REDUCE, op, root, int op, int root, NcclComm *comm)
#if VERSION_CODE >= 22800
DEFINE(Gather, COLLECTIVE_GATHER, 0, root, int root, NcclComm *comm)
DEFINE(Scatter, COLLECTIVE_SCATTER, 0, root, int root, NcclComm *comm)
#endif

int ncclGroupStart(void)
{
    if (!group.depth++)
        group.comm = NULL;
    return NCCL_SUCCESS;
}

static int add_transfer(Call call, cudaStream_t stream)
{
    if (!group.depth || group.transfer_count == MAX_TRANSFERS)
        return NCCL_INVALID_USAGE;
    group.transfers[group.transfer_count++] = call;
    group.stream = stream;
    return NCCL_SUCCESS;
}

int ncclSend(const void *send, size_t count, int type, int peer, NcclComm *comm,
             cudaStream_t stream)
{
    return add_transfer((Call){COLLECTIVE_SENDRECV, send, NULL, count, type, comm, 0, peer, false},
                        stream);
}

int ncclRecv(void *receive, size_t count, int type, int peer, NcclComm *comm, cudaStream_t stream)
{
    return add_transfer(
        (Call){COLLECTIVE_SENDRECV, NULL, receive, count, type, comm, 0, peer, false}, stream);
}

int ncclGroupEnd(void)
{
    int count = group.transfer_count;
    int result = NCCL_SUCCESS;
    group.transfers[count] = (Call){0};
    if (count && group.depth == 1) {
        result = enqueue(__func__, run_transfers, group.transfers, count + 1, group.stream);
        group.transfer_count = 0;
    }
    return --group.depth || result || !group.comm ? result : comm_started(group.comm);
}
