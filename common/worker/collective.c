#include "worker/collective.h"

#define ROOT 0
#define POISON (-1.0F)

/* In elements. */
typedef struct {
    size_t send, receive;
    size_t share; /* what one rank sends to, or gets from, one other */
} Counts;

static Counts counts_of(const Step *step, size_t ranks)
{
    size_t whole = (size_t)step->bytes / sizeof(float);
    size_t share = whole < ranks ? 1 : whole / ranks;
    switch (step->collective) {
    case COLLECTIVE_ALLGATHER:
        return (Counts){share, share * ranks, share};
    case COLLECTIVE_REDUCESCATTER:
        return (Counts){share * ranks, share, share};
    case COLLECTIVE_ALLTOALL:
        return (Counts){share * ranks, share * ranks, share};
    default:
        return (Counts){whole, whole, whole};
    }
}

/*
 * Element i of a rank's input is pattern(i) + weight(rank). Both are small whole numbers, so that a
 * sum over as many as 50,000 ranks is exact in a float, in whatever order it is taken.
 */
static size_t pattern(const Worker *worker, size_t i)
{
    return (i * 7 + worker->fills) % 251;
}

static size_t weight(size_t rank)
{
    return rank % 61 + 1;
}

static bool copy_to_device(Worker *worker, float *buffer, size_t count)
{
    return CUDA(&worker->reply, cudaMemcpyAsync, buffer, worker->staging, count * sizeof(float),
                cudaMemcpyHostToDevice, worker->stream) &&
           worker_wait(worker);
}

bool collective_prepare(Worker *worker, const Step *step)
{
    Counts counts = counts_of(step, worker->request.ranks);
    worker->fills++;
    for (size_t i = 0; i < counts.send; i++)
        worker->staging[i] = (float)(pattern(worker, i) + weight(worker->request.rank));
    if (!copy_to_device(worker, worker->send, counts.send))
        return false;
    for (size_t i = 0; i < counts.receive; i++)
        worker->staging[i] = POISON;
    return copy_to_device(worker, worker->receive, counts.receive);
}

static bool enqueue_alltoall(Worker *worker, NcclComm *comm, size_t share)
{
    if (!worker_check_nccl(worker, "ncclGroupStart", worker->nccl.GroupStart()))
        return false;
    for (int peer = 0; peer < worker->request.ranks; peer++) {
        if (!NCCL(worker, Send, worker->send + peer * share, share, NCCL_FLOAT, peer, comm,
                  worker->stream) ||
            !NCCL(worker, Recv, worker->receive + peer * share, share, NCCL_FLOAT, peer, comm,
                  worker->stream))
            return false;
    }
    return worker_check_nccl(worker, "ncclGroupEnd", worker->nccl.GroupEnd());
}

static bool enqueue_one(Worker *worker, const Step *step)
{
    NcclComm *comm = worker->comms[step->comm];
    const float *send = worker->send;
    float *receive = worker->receive;
    cudaStream_t stream = worker->stream;
    size_t count = counts_of(step, worker->request.ranks).share;
    switch (step->collective) {
    case COLLECTIVE_ALLGATHER:
        return NCCL(worker, AllGather, send, receive, count, NCCL_FLOAT, comm, stream);
    case COLLECTIVE_REDUCESCATTER:
        return NCCL(worker, ReduceScatter, send, receive, count, NCCL_FLOAT, NCCL_SUM, comm,
                    stream);
    case COLLECTIVE_BROADCAST:
        return NCCL(worker, Broadcast, send, receive, count, NCCL_FLOAT, ROOT, comm, stream);
    case COLLECTIVE_ALLTOALL:
        return enqueue_alltoall(worker, comm, count);
    default:
        return NCCL(worker, AllReduce, send, receive, count, NCCL_FLOAT, NCCL_SUM, comm, stream);
    }
}

bool collective_enqueue(Worker *worker, const Step *step, int calls)
{
    for (int call = 0; call < calls; call++) {
        if (!enqueue_one(worker, step))
            return false;
    }
    return true;
}

static size_t expected(const Worker *worker, Collective collective, size_t share,
                       size_t total_weight, size_t i)
{
    size_t ranks = worker->request.ranks;
    size_t own_start = worker->request.rank * share;
    switch (collective) {
    case COLLECTIVE_ALLGATHER:
        return pattern(worker, i % share) + weight(i / share);
    case COLLECTIVE_REDUCESCATTER:
        return ranks * pattern(worker, own_start + i) + total_weight;
    case COLLECTIVE_BROADCAST:
        return pattern(worker, i) + weight(ROOT);
    case COLLECTIVE_ALLTOALL:
        return pattern(worker, own_start + i % share) + weight(i / share);
    default:
        return ranks * pattern(worker, i) + total_weight;
    }
}

bool collective_check(Worker *worker, const Step *step)
{
    Counts counts = counts_of(step, worker->request.ranks);
    if (!worker_wait(worker) ||
        !CUDA(&worker->reply, cudaMemcpyAsync, worker->staging, worker->receive,
              counts.receive * sizeof(float), cudaMemcpyDeviceToHost, worker->stream) ||
        !worker_wait(worker))
        return false;

    size_t total_weight = 0;
    for (int rank = 0; rank < worker->request.ranks; rank++)
        total_weight += weight(rank);
    for (size_t i = 0; i < counts.receive; i++) {
        float right = (float)expected(worker, step->collective, counts.share, total_weight, i);
        if (worker->staging[i] != right)
            return reply_fail(&worker->reply, STATUS_FAILED,
                              "wrong result: element %zu is %g instead of %g", i,
                              (double)worker->staging[i], (double)right);
    }
    return true;
}
