/*
 * The stand-in NCCL's collectives, which give true results. The process's first costs 30 MiB for
 * good, and a communicator's first 4 per channel. In 2.19, each captured call costs 2 unless cuMem
 * is off.
 */
#include "nccl.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Collective collective;
    const void *send;
    void *receive;
    size_t count;
    NcclComm *comm;
    bool corrupts;
} Call;

/* Sends and receives are taken to be an all-to-all, which starts with those of peer 0. */
static struct {
    Call call;
    cudaStream_t stream;
} group;

static float element(const Call *call, size_t i)
{
    const NcclComm *comm = call->comm;
    size_t own = comm->rank * call->count;
    if (call->collective == COLLECTIVE_BROADCAST)
        return comm->board->data[0][i];
    if (call->collective == COLLECTIVE_ALLGATHER)
        return comm->board->data[i / call->count][i % call->count];
    if (call->collective == COLLECTIVE_ALLTOALL)
        return comm->board->data[i / call->count][own + i % call->count];
    float sum = 0;
    for (int rank = 0; rank < comm->ranks; rank++)
        sum += comm->board->data[rank][call->collective == COLLECTIVE_ALLREDUCE ? i : own + i];
    return sum;
}

static void run(void *data)
{
    const Call *call = data;
    NcclComm *comm = call->comm;
    bool scatters =
        call->collective == COLLECTIVE_REDUCESCATTER || call->collective == COLLECTIVE_ALLTOALL;
    bool gathers =
        call->collective == COLLECTIVE_ALLGATHER || call->collective == COLLECTIVE_ALLTOALL;
    size_t sent = call->count * (scatters ? comm->ranks : 1);
    size_t received = call->count * (gathers ? comm->ranks : 1);
    if (sent > MAX_MESSAGE_BYTES / sizeof(float) || !received)
        abort();

    cudaMemcpyAsync(comm->board->data[comm->rank], call->send, sent * sizeof(float),
                    cudaMemcpyDefault, NULL);
    comm_meet(comm);
    float *result = malloc(received * sizeof(float));
    for (size_t i = 0; i < received; i++)
        result[i] = element(call, i) + (float)(call->corrupts && i == received - 1);
    cudaMemcpyAsync(call->receive, result, received * sizeof(float), cudaMemcpyDefault, NULL);
    free(result);
    comm_meet(comm);
}

static int enqueue(const char *function, Call call, cudaStream_t stream)
{
    static bool launched;
    NcclComm *comm = call.comm;
    int result = nccl_fault(function);
    if (!result && !launched)
        result = comm_allocate(NULL, 30 * MIB);
    if (!result && !comm->connected)
        result = comm_allocate(comm, 4 * MIB * comm->channels);
    launched = comm->connected = true;
    call.corrupts = *standin_fault("result");

    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(stream, &capture);
    if (!result && capture && VERSION_CODE / 100 == 219 && standin_number("NCCL_CUMEM_ENABLE", 1))
        result = comm_allocate(comm, 2 * MIB);
    if (result)
        return result;
    /* A captured call belongs to its graph. */
    cudaLaunchHostFunc(stream, run,
                       capture ? memcpy(malloc(sizeof call), &call, sizeof call) : &call);
    return NCCL_SUCCESS;
}

static int enqueue_floats(const char *function, Call call, bool is_valid, cudaStream_t stream)
{
    return is_valid ? enqueue(function, call, stream) : NCCL_INVALID_USAGE;
}

int ncclAllReduce(const void *send, void *receive, size_t count, int type, int op, NcclComm *comm,
                  cudaStream_t stream)
{
    Call call = {COLLECTIVE_ALLREDUCE, send, receive, count, comm, false};
    return enqueue_floats(__func__, call, type == NCCL_FLOAT && op == NCCL_SUM, stream);
}

int ncclAllGather(const void *send, void *receive, size_t count, int type, NcclComm *comm,
                  cudaStream_t stream)
{
    Call call = {COLLECTIVE_ALLGATHER, send, receive, count, comm, false};
    return enqueue_floats(__func__, call, type == NCCL_FLOAT, stream);
}

int ncclReduceScatter(const void *send, void *receive, size_t count, int type, int op,
                      NcclComm *comm, cudaStream_t stream)
{
    Call call = {COLLECTIVE_REDUCESCATTER, send, receive, count, comm, false};
    return enqueue_floats(__func__, call, type == NCCL_FLOAT && op == NCCL_SUM, stream);
}

int ncclBroadcast(const void *send, void *receive, size_t count, int type, int root, NcclComm *comm,
                  cudaStream_t stream)
{
    Call call = {COLLECTIVE_BROADCAST, send, receive, count, comm, false};
    return enqueue_floats(__func__, call, type == NCCL_FLOAT && root == 0, stream);
}

int ncclGroupStart(void)
{
    group.call = (Call){.collective = COLLECTIVE_ALLTOALL};
    return NCCL_SUCCESS;
}

int ncclSend(const void *send, size_t count, int type, int peer, NcclComm *comm,
             cudaStream_t stream)
{
    if (peer == 0) {
        group.call = (Call){COLLECTIVE_ALLTOALL, send, NULL, count, comm, false};
        group.stream = stream;
    }
    bool in_place = send == (const float *)group.call.send + peer * count;
    return type == NCCL_FLOAT && in_place ? NCCL_SUCCESS : NCCL_INVALID_USAGE;
}

int ncclRecv(void *receive, size_t count, int type, int peer, NcclComm *comm, cudaStream_t stream)
{
    if (peer == 0)
        group.call.receive = receive;
    bool in_place = receive == (float *)group.call.receive + peer * count &&
                    comm == group.call.comm && stream == group.stream;
    return type == NCCL_FLOAT && in_place ? NCCL_SUCCESS : NCCL_INVALID_USAGE;
}

int ncclGroupEnd(void)
{
    return enqueue(__func__, group.call, group.stream);
}
