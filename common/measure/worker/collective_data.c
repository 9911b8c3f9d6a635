/*
 * The data that ops move. Element i of a rank's input is a pattern of i plus the rank's weight.
 * Both are small whole numbers, so that a sum is exact in whatever order it is taken.
 */
#include "measure/worker/collective.h"
#include "measure/worker/element.h"

#include <inttypes.h>
#include <string.h>

/* All ones is a NaN in every float type. */
#define POISON 0xff

/* A narrow float has room for the sum of only this many ranks, so the others add zero. */
#define NARROW_RANKS 8

typedef struct {
    size_t period, shift; /* of the pattern */
    size_t weights;       /* how many different ones there are */
    size_t summed;        /* how many ranks have something to add */
    size_t total_weight;  /* of those */
} Pattern;

static size_t weight(const Pattern *pattern, size_t rank)
{
    return rank % pattern->weights + 1;
}

static Pattern pattern_of(const Worker *worker, const Transfer *transfer)
{
    bool narrow = types[transfer->op->type].is_narrow;
    Collective collective = transfer->op->collective;
    bool sums = collective == COLLECTIVE_ALLREDUCE || collective == COLLECTIVE_REDUCESCATTER ||
                collective == COLLECTIVE_REDUCE;
    size_t ranks = transfer->comm->ranks;
    Pattern pattern = {.period = narrow ? 13 : 251,
                       .shift = worker->fills,
                       .weights = narrow ? NARROW_RANKS : 61,
                       .summed = narrow && sums && ranks > NARROW_RANKS ? NARROW_RANKS : ranks};
    for (size_t rank = 0; rank < pattern.summed; rank++)
        pattern.total_weight += weight(&pattern, rank);
    return pattern;
}

static size_t base(const Pattern *pattern, size_t i)
{
    return (i * 7 + pattern->shift) % pattern->period;
}

static size_t input(const Pattern *pattern, size_t rank, size_t i)
{
    return rank < pattern->summed ? base(pattern, i) + weight(pattern, rank) : 0;
}

static size_t output(const Pattern *pattern, const Transfer *transfer, size_t i)
{
    size_t share = transfer->share;
    size_t rank = transfer->comm->rank;
    size_t ranks = transfer->comm->ranks;
    switch (transfer->op->collective) {
    case COLLECTIVE_ALLGATHER:
    case COLLECTIVE_GATHER:
        return input(pattern, i / share, i % share);
    case COLLECTIVE_BROADCAST:
        return input(pattern, ROOT, i);
    case COLLECTIVE_SCATTER:
        return input(pattern, ROOT, rank * share + i);
    case COLLECTIVE_ALLTOALL:
        return input(pattern, i / share, rank * share + i % share);
    case COLLECTIVE_SENDRECV:
        return input(pattern, (rank + ranks - 1) % ranks, i);
    case COLLECTIVE_REDUCESCATTER:
        return pattern->summed * base(pattern, rank * share + i) + pattern->total_weight;
    default:
        return pattern->summed * base(pattern, i) + pattern->total_weight;
    }
}

static bool copy(Worker *worker, void *to, const void *from, size_t bytes)
{
    return CUDA(&worker->reply, cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault,
                worker->stream) &&
           worker_wait(worker);
}

static bool prepare(Worker *worker, const Transfer *transfer)
{
    Pattern pattern = pattern_of(worker, transfer);
    DataType type = transfer->op->type;
    size_t size = types[type].size;
    for (size_t i = 0; i < transfer->send_count; i++) {
        /* Staging has a word to spare, and each store's excess is overwritten by the next. */
        uint64_t bits = element_bits(type, input(&pattern, transfer->comm->rank, i));
        memcpy(worker->staging + i * size, &bits, sizeof bits);
    }
    if (!copy(worker, transfer->send, worker->staging, transfer->send_count * size))
        return false;
    memset(worker->staging, POISON, transfer->receive_count * size);
    return copy(worker, transfer->receive, worker->staging, transfer->receive_count * size);
}

static bool check(Worker *worker, const Transfer *transfer)
{
    Pattern pattern = pattern_of(worker, transfer);
    DataType type = transfer->op->type;
    size_t size = types[type].size;
    uint64_t mask = UINT64_MAX >> (64 - 8 * size);
    if (!copy(worker, worker->staging, transfer->receive, transfer->receive_count * size))
        return false;
    for (size_t i = 0; i < transfer->receive_count; i++) {
        uint64_t found = 0;
        memcpy(&found, worker->staging + i * size, sizeof found);
        uint64_t right = element_bits(type, output(&pattern, transfer, i));
        if ((found ^ right) & mask)
            return reply_fail(&worker->reply, STATUS_FAILED,
                              "wrong result: element %zu is 0x%" PRIx64 " instead of 0x%" PRIx64, i,
                              found & mask, right & mask);
    }
    return true;
}

static bool for_each_transfer(Worker *worker, const Step *step,
                              bool (*action)(Worker *, const Transfer *))
{
    Transfer transfers[MAX_OPS];
    int count = ops_transfers(worker, step, transfers);
    for (int i = 0; i < count; i++) {
        if (!action(worker, &transfers[i]))
            return false;
    }
    return true;
}

bool ops_prepare(Worker *worker, const Step *step)
{
    worker->fills++;
    return for_each_transfer(worker, step, prepare);
}

bool ops_check(Worker *worker, const Step *step)
{
    return worker_wait(worker) && for_each_transfer(worker, step, check);
}
