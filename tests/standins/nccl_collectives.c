/*
 * The stand-in NCCL's collectives, which give true results. The process's first costs 30 MiB for
 * good, and a communicator's first 4 per channel. In 2.19, each captured call or group costs 2
 * unless cuMem is off.
 */
#include "nccl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INT8, UINT8, INT32, UINT32, INT64, UINT64, FLOAT16, FLOAT32, FLOAT64, BFLOAT16 };
static const size_t sizes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2};

typedef struct {
    Collective collective; /* COLLECTIVE_SENDRECV for a send and the receive that follows it */
    const void *send;
    void *receive;
    size_t count;
    int type;
    NcclComm *comm;
    int to, from;
    bool corrupts;
} Call;

#define MAX_PAIRS 256

static struct {
    int depth;
    NcclComm *comm; /* of the last call, or NULL before the first */
    Call pairs[MAX_PAIRS];
    int pair_count;
    cudaStream_t stream;
} group;

/* A float of 16 bits as the whole number that it holds, given its bits of fraction and its bias. */
static double from_short(uint16_t bits, int fraction, int bias)
{
    return bits ? ldexp((bits & ((1 << fraction) - 1)) | 1 << fraction,
                        (bits >> fraction) - bias - fraction)
                : 0;
}

static uint16_t to_short(double value, int fraction, int bias)
{
    int exponent = 0;
    double mantissa = frexp(value, &exponent);
    return value == 0 ? 0
                      : (uint16_t)((exponent + bias - 2) * (1 << fraction) +
                                   (int)ldexp(mantissa, fraction + 1));
}

static void add(int type, char *sum, const char *term)
{
    union {
        uint64_t whole;
        uint16_t half;
        float single;
        double twice;
    } a = {0}, b = {0};
    int fraction = type == FLOAT16 ? 10 : 7;
    int bias = type == FLOAT16 ? 15 : 127;
    memcpy(&a, sum, sizes[type]);
    memcpy(&b, term, sizes[type]);
    if (type == FLOAT32)
        a.single += b.single;
    else if (type == FLOAT64)
        a.twice += b.twice;
    else if (type == FLOAT16 || type == BFLOAT16)
        a.half = to_short(from_short(a.half, fraction, bias) + from_short(b.half, fraction, bias),
                          fraction, bias);
    else
        a.whole += b.whole;
    memcpy(sum, &a, sizes[type]);
}

/* Fills `result` from what every rank has put on the board, and returns its length. */
static size_t combine(const Call *call, char *result)
{
    const NcclComm *comm = call->comm;
    Collective kind = call->collective;
    size_t bytes = call->count * sizes[call->type];
    size_t own =
        kind == COLLECTIVE_REDUCESCATTER || kind == COLLECTIVE_SCATTER ? comm->rank * bytes : 0;
    bool gathers = kind == COLLECTIVE_ALLGATHER || kind == COLLECTIVE_GATHER;
    if (comm->rank != 0 && (kind == COLLECTIVE_GATHER || kind == COLLECTIVE_REDUCE))
        return 0;
    memcpy(result, comm->board->data[0] + own, bytes);
    for (int rank = 1;
         rank < comm->ranks && kind != COLLECTIVE_BROADCAST && kind != COLLECTIVE_SCATTER; rank++) {
        if (gathers)
            memcpy(result + rank * bytes, comm->board->data[rank], bytes);
        for (size_t at = 0; !gathers && at < bytes; at += sizes[call->type])
            add(call->type, result + at, comm->board->data[rank] + own + at);
    }
    return gathers ? comm->ranks * bytes : bytes;
}

static void deliver(const Call *call, char *result, size_t bytes)
{
    if (call->corrupts && bytes)
        result[bytes - 1] ^= 1;
    cudaMemcpyAsync(call->receive, result, bytes, cudaMemcpyDefault, NULL);
}

static void run_collective(void *data)
{
    const Call *call = data;
    NcclComm *comm = call->comm;
    size_t bytes = call->count * sizes[call->type];
    bool scatters =
        call->collective == COLLECTIVE_REDUCESCATTER || call->collective == COLLECTIVE_SCATTER;
    size_t sent = scatters ? bytes * comm->ranks : bytes;
    if (sent > MAX_MESSAGE_BYTES || !sent)
        abort();
    cudaMemcpyAsync(comm->board->data[comm->rank], call->send, sent, cudaMemcpyDefault, NULL);
    comm_meet(comm);
    char *result = malloc(bytes * comm->ranks);
    deliver(call, result, combine(call, result));
    free(result);
    comm_meet(comm);
}

/* `data` is pairs of one communicator, each to another rank, and then one with no communicator. */
static void run_pairs(void *data)
{
    NcclComm *comm = ((const Call *)data)->comm;
    size_t slot = MAX_MESSAGE_BYTES / comm->ranks;
    for (const Call *pair = data; pair->comm; pair++)
        cudaMemcpyAsync(comm->board->data[comm->rank] + pair->to * slot, pair->send,
                        pair->count * sizes[pair->type], cudaMemcpyDefault, NULL);
    comm_meet(comm);
    for (const Call *pair = data; pair->comm; pair++)
        deliver(pair, comm->board->data[pair->from] + comm->rank * slot,
                pair->count * sizes[pair->type]);
    comm_meet(comm);
}

NAMED int ncclLaunchKernel(void)
{
    driver_set_stack(1500);
    return ncclCudaCalloc(NULL, "cuLaunchKernelEx", 30 * MIB);
}

NAMED int sendProxyConnect(NcclComm *comm)
{
    return ncclCudaCalloc(comm, "cuMemCreate", 4 * MIB * comm->channels);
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
    int result = comm->polls_left ? NCCL_INVALID_USAGE : nccl_fault(function);
    if (!result && !launched)
        result = ncclLaunchKernel();
    if (!result && !comm->connected)
        result = sendProxyConnect(comm);
    launched = comm->connected = true;
    calls[count - 1].corrupts = *standin_fault("result");

    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(stream, &capture);
    bool starts_plan = !group.depth || !group.comm;
    group.comm = comm;
    if (!result && capture && starts_plan && VERSION_CODE / 100 == 219 &&
        standin_number("NCCL_CUMEM_ENABLE", 1))
        result = uploadWork(comm);
    if (result)
        return result;
    /* A captured call belongs to its graph. */
    Call *own = memcpy(calloc(count + 1, sizeof *calls), calls, count * sizeof *calls);
    cudaLaunchHostFunc(stream, run, own);
    if (!capture)
        free(own);
    return group.depth ? NCCL_SUCCESS : comm_started(comm);
}

/* The root is always 0, and so is the code for a sum. */
#define DEFINE(function, kind, is_valid, ...)                                                      \
    int nccl##function(const void *send, void *receive, size_t count, int type, __VA_ARGS__,       \
                       cudaStream_t stream)                                                        \
    {                                                                                              \
        Call call = {kind, send, receive, count, type, comm, 0, 0, false};                         \
        return (is_valid) ? enqueue(__func__, run_collective, &call, 1, stream)                    \
                          : NCCL_INVALID_USAGE;                                                    \
    }

DEFINE(AllReduce, COLLECTIVE_ALLREDUCE, !op, int op, NcclComm *comm)
DEFINE(AllGather, COLLECTIVE_ALLGATHER, true, NcclComm *comm)
DEFINE(ReduceScatter, COLLECTIVE_REDUCESCATTER, !op, int op, NcclComm *comm)
DEFINE(Broadcast, COLLECTIVE_BROADCAST, !root, int root, NcclComm *comm)
DEFINE(Reduce, COLLECTIVE_REDUCE, !op && !root, int op, int root, NcclComm *comm)
#if VERSION_CODE >= 22800
DEFINE(Gather, COLLECTIVE_GATHER, !root, int root, NcclComm *comm)
DEFINE(Scatter, COLLECTIVE_SCATTER, !root, int root, NcclComm *comm)
#endif

int ncclGroupStart(void)
{
    if (!group.depth++)
        group.comm = NULL;
    return NCCL_SUCCESS;
}

int ncclSend(const void *send, size_t count, int type, int peer, NcclComm *comm,
             cudaStream_t stream)
{
    group.pairs[group.pair_count] =
        (Call){COLLECTIVE_SENDRECV, send, NULL, count, type, comm, peer, 0, false};
    group.stream = stream;
    return group.depth && group.pair_count < MAX_PAIRS - 1 ? NCCL_SUCCESS : NCCL_INVALID_USAGE;
}

int ncclRecv(void *receive, size_t count, int type, int peer, NcclComm *comm, cudaStream_t stream)
{
    Call *pair = &group.pairs[group.pair_count++];
    pair->receive = receive;
    pair->from = peer;
    bool matches =
        count == pair->count && type == pair->type && comm == pair->comm && stream == group.stream;
    return matches ? NCCL_SUCCESS : NCCL_INVALID_USAGE;
}

int ncclGroupEnd(void)
{
    int result = group.pair_count
                     ? enqueue(__func__, run_pairs, group.pairs, group.pair_count, group.stream)
                     : NCCL_SUCCESS;
    group.pair_count = 0;
    return --group.depth || result || !group.comm ? result : comm_started(group.comm);
}
