/*
 * The data that ops move. Element i of a rank's input is a pattern of i plus the rank's weight.
 * Both are small whole numbers, so that a sum is exact in whatever order it is taken. Where that
 * cannot be so, one rank gives each element its value, and the others give what leaves it alone.
 */
#include "measure/worker/collective.h"
#include "sensors/types.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* All ones is a NaN in every float type. */
#define POISON 0xff

/* A 16-bit float has room for the sum of only this many ranks, so the others add zero. */
#define NARROW_RANKS 8

/* NCCL averages floats by a rounded 1/n, so their last bits may differ from ours by this. */
#define AVERAGE_SLACK 2

typedef struct {
    const Transfer *transfer;
    DataType type;
    size_t period, shift; /* of the pattern */
    bool takes_turns;     /* one rank gives each element */
    size_t weights;       /* how many different ones there are */
    size_t summed;        /* how many ranks have something to add */
    size_t total_weight;  /* of those */
} Pattern;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied from the low end");

/* The bytes of `value` / `divisor`, in the low end. Integers wrap round, as NCCL's sums do. */
static uint64_t element_bits(DataType type, uint64_t value, uint64_t divisor)
{
    const TypeInfo *info = &types[type];
    if (!info->bias)
        return value / divisor;
    /* Scaled to the type's bias, a double has the type's exponent, and a longer fraction. */
    double scaled = ldexp((double)value / (double)divisor, info->bias - (DBL_MAX_EXP - 1));
    uint64_t bits = 0;
    memcpy(&bits, &scaled, sizeof bits);
    return bits >> (DBL_MANT_DIG - 1 - info->fraction_bits);
}

static size_t weight(const Pattern *pattern, size_t rank)
{
    return rank % pattern->weights + 1;
}

static Pattern pattern_of(const Worker *worker, const Transfer *transfer)
{
    const Op *op = transfer->op;
    const TypeInfo *type = &types[op->type];
    bool is_tiny = type->bias && type->size == 1;
    bool takes_turns = op_reduces(op) && (is_tiny || op->reduction != REDUCTION_SUM);
    bool narrow = type->size == 2 && !takes_turns;
    size_t ranks = transfer->comm->ranks;
    Pattern pattern = {
        .transfer = transfer,
        .type = is_tiny && !op_reduces(op) ? TYPE_UINT8 : op->type, /* its bytes are only copied */
        .period = narrow ? 13 : 251,
        .shift = worker->fills,
        .takes_turns = takes_turns,
        .weights = narrow ? NARROW_RANKS : 61,
        .summed = narrow && op_reduces(op) && ranks > NARROW_RANKS ? NARROW_RANKS : ranks,
    };
    for (size_t rank = 0; rank < pattern.summed; rank++)
        pattern.total_weight += weight(&pattern, rank);
    return pattern;
}

static size_t base(const Pattern *pattern, size_t i)
{
    return (i * 7 + pattern->shift) % pattern->period;
}

/* From 2 to 6, which every type holds exactly. */
static size_t turn_value(const Pattern *pattern, size_t i)
{
    return base(pattern, i) % 5 + 2;
}

static size_t input(const Pattern *pattern, size_t rank, size_t i)
{
    static const size_t neutral[REDUCTIONS] = {
        [REDUCTION_PROD] = 1, [REDUCTION_MAX] = 1, [REDUCTION_MIN] = 7};
    if (!pattern->takes_turns)
        return rank < pattern->summed ? base(pattern, i) + weight(pattern, rank) : 0;
    return base(pattern, i) % pattern->summed == rank ? turn_value(pattern, i)
                                                      : neutral[pattern->transfer->op->reduction];
}

static size_t reduced(const Pattern *pattern, size_t i)
{
    return pattern->takes_turns ? turn_value(pattern, i)
                                : pattern->summed * base(pattern, i) + pattern->total_weight;
}

/* Before an average is divided. Within each share it repeats as the pattern does. */
static size_t output(const Pattern *pattern, size_t i)
{
    const Transfer *transfer = pattern->transfer;
    size_t share = transfer->share;
    size_t rank = transfer->comm->rank;
    size_t ranks = transfer->comm->ranks;
    switch (transfer->op->kind == OP_SEND ? COLLECTIVE_BROADCAST : transfer->op->collective) {
    case COLLECTIVE_ALLGATHER:
    case COLLECTIVE_GATHER:
        return input(pattern, i / share, i % share);
    case COLLECTIVE_BROADCAST:
        return input(pattern, transfer->op->root, i);
    case COLLECTIVE_SCATTER:
        return input(pattern, transfer->op->root, rank * share + i);
    case COLLECTIVE_ALLTOALL:
        return input(pattern, i / share, rank * share + i % share);
    case COLLECTIVE_SENDRECV:
        return input(pattern, (rank + ranks - 1) % ranks, i);
    case COLLECTIVE_REDUCESCATTER:
        return reduced(pattern, rank * share + i);
    default:
        return reduced(pattern, i);
    }
}

static bool copy(Worker *worker, void *to, const void *from, size_t bytes)
{
    return CUDA(worker, cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, worker->stream) &&
           worker_wait(worker);
}

static bool prepare(Worker *worker, const Transfer *transfer)
{
    Pattern pattern = pattern_of(worker, transfer);
    size_t size = types[pattern.type].size;
    size_t bytes = transfer->send_count * size;
    size_t filled = 0;
    for (size_t i = 0; i < pattern.period && filled < bytes; i++, filled += size) {
        uint64_t bits = element_bits(pattern.type, input(&pattern, transfer->comm->rank, i), 1);
        memcpy(worker->staging + filled, &bits, size);
    }
    for (; filled < bytes; filled *= 2)
        memcpy(worker->staging + filled, worker->staging, MIN(filled, bytes - filled));
    if (!copy(worker, transfer->send, worker->staging, bytes))
        return false;
    memset(worker->staging, POISON, transfer->receive_count * size);
    return copy(worker, transfer->receive, worker->staging, transfer->receive_count * size);
}

static bool check_elements(Worker *worker, const Pattern *pattern, size_t first, size_t count)
{
    const TypeInfo *type = &types[pattern->type];
    bool averages = pattern->transfer->op->reduction == REDUCTION_AVG;
    uint64_t divisor = averages ? pattern->transfer->comm->ranks : 1;
    uint64_t slack = averages && type->bias ? AVERAGE_SLACK : 0;
    for (size_t i = first; i < first + count; i++) {
        uint64_t found = 0;
        memcpy(&found, worker->staging + i * type->size, type->size);
        uint64_t right = element_bits(pattern->type, output(pattern, i), divisor) &
                         UINT64_MAX >> (64 - 8 * type->size);
        if (MAX(found, right) - MIN(found, right) > slack)
            return worker_fail(worker, STATUS_FAILED,
                               "wrong result: element %zu is 0x%" PRIx64 " instead of 0x%" PRIx64,
                               i, found, right);
    }
    return true;
}

static bool check(Worker *worker, const Transfer *transfer)
{
    Pattern pattern = pattern_of(worker, transfer);
    size_t size = types[pattern.type].size;
    size_t round = MIN(pattern.period, transfer->share);
    if (!copy(worker, worker->staging, transfer->receive, transfer->receive_count * size))
        return false;
    /* A share that repeats its first round is right if that round is. */
    for (size_t first = 0; first < transfer->receive_count; first += transfer->share) {
        const char *share = worker->staging + first * size;
        bool repeats = memcmp(share, share + round * size, (transfer->share - round) * size) == 0;
        if (!check_elements(worker, &pattern, first, repeats ? round : transfer->share))
            return false;
    }
    return true;
}

static bool check_kernel(Worker *worker, const Op *op)
{
    int runs = 0;
    return copy(worker, &runs, worker->receive + op->offset, sizeof runs) &&
           (runs == op->shared_calls ||
            worker_fail(worker, STATUS_FAILED,
                        "wrong result: the kernel ran %d times instead of %d", runs,
                        op->shared_calls));
}

bool ops_prepare(Worker *worker, OpList ops)
{
    bool ready = true;
    worker->fills++;
    for (const Op *op = ops.first; ready && op < ops.end; op++) {
        Transfer transfer;
        if (op->shared_calls && op->kind == OP_COMPUTE)
            ready = copy(worker, worker->receive + op->offset, &(int){0}, sizeof(int));
        else if (op->shared_calls && op_transfer(worker, op, &transfer))
            ready = prepare(worker, &transfer);
    }
    return ready;
}

bool ops_check(Worker *worker, OpList ops)
{
    bool right = worker_wait(worker);
    for (const Op *op = ops.first; right && op < ops.end; op++) {
        Transfer transfer;
        if (op->shared_calls && op->kind == OP_COMPUTE)
            right = check_kernel(worker, op);
        else if (op->shared_calls && !worker->reserve_stack && op_transfer(worker, op, &transfer))
            right = check(worker, &transfer);
    }
    return right;
}
