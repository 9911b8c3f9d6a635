/*
 * NCCL's collectives, sends and groups. Each distinct one is written once, when it is first made,
 * and after that only its count is.
 */
#include "calls.h"

#include "abi.h"
#include "comms.h"
#include "gpus.h"
#include "graphs.h"
#include "hooks.h"
#include "journal.h"
#include "map.h"
#include "sensors/nccl.h"
#include "sequences.h"
#include "stacks.h"

#include <stdlib.h>
#include <string.h>

/* Of a size that is rounded up. */
#define ROUNDED_BITS 3

static _Thread_local struct {
    int depth, comm;
    bool makes_comm, is_captured;
    Sequence calls;
} group;

/* Locked. */
static void count_call(int number, bool is_captured, int gpu)
{
    if (number && is_captured)
        capture_add(gpu, number);
    else if (number)
        call_count(number);
}

bool calls_are_grouped(void)
{
    return group.depth > 0;
}

Word call_nccl(const Call *call, int comm, CommEffect effect)
{
    if (group.depth && group.comm == NO_COMM)
        group.comm = comm;
    group.makes_comm |= group.depth && effect == MAKES_COMM;
    NcclTask outer = nccl_task;
    /* What NCCL connects at a first use lasts as long as the communicator, and so is its line's. */
    bool has_own_line = effect == ADDS_TO_COMM || gpus_captures;
    nccl_task = (NcclTask){.comm = comm,
                           .stack = has_own_line ? stack_current() : comm_stack(comm),
                           .is_running = true,
                           .ends_comm = effect == ENDS_COMM};
    Word result = effect == MAKES_COMM ? measure_call(call, OWNER_CODE) : call_real(call);
    nccl_task = outer;
    return result;
}

/* Where a function has its arguments, or -1. The stream follows the communicator, and
 * the config of a function such as ncclAllReduceConfig follows that. */
typedef struct {
    const char *word;
    int count, reduction, peer, comm;
} Shape;

static uint64_t hash_fields(const int64_t *fields, size_t count)
{
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash, fields[i]);
    return hash;
}

/* Locked. The type follows the count. */
static int describe(const Call *call, const Shape *shape, int comm)
{
    enum { COUNT, TYPE, REDUCTION, PEER, COMM, WORD, FIELDS };
    int64_t fields[FIELDS] = {
        [COUNT] = (int64_t)call->args[shape->count].number,
        [TYPE] = call->args[shape->count + 1].integer,
        [REDUCTION] = shape->reduction < 0 ? -1 : call->args[shape->reduction].integer,
        [PEER] = shape->peer < 0 ? -1 : call->args[shape->peer].integer,
        [COMM] = comm,
        [WORD] = (intptr_t)shape->word,
    };
    /* PyTorch makes a reduction of its own for each call that scales first. */
    fields[REDUCTION] = fields[REDUCTION] > ABI_NCCL_AVG ? ABI_NCCL_AVG + 1 : fields[REDUCTION];
    if (!call_may_be_exact(hash_fields(fields, FIELDS))) {
        fields[COUNT] = (int64_t)count_rounded_up(fields[COUNT], ROUNDED_BITS);
        note_lack_locked("limit", "sizes");
    }
    bool is_new = false;
    int number = call_number(hash_fields(fields, FIELDS), &is_new);
    if (is_new) {
        journal_add("call %d %d %s", number, comm, shape->word);
        for (int field = COUNT; field <= PEER; field++)
            journal_add(" %lld", (long long)fields[field]);
        journal_end();
    }
    return number;
}

/* Whether a call's own config asks for channels or algorithms that its communicator's does not. */
static bool chooses_connections(const CallConfig *config)
{
    return config && config->size >= sizeof *config &&
           (config->min_ctas != ABI_NCCL_CONFIG_UNSET ||
            config->max_ctas != ABI_NCCL_CONFIG_UNSET ||
            config->nvls_ctas != ABI_NCCL_CONFIG_UNSET ||
            config->cta_policy != ABI_NCCL_CONFIG_UNSET ||
            (config->algorithms && *config->algorithms));
}

static Word make_call(const Call *call, const Shape *shape)
{
    if (strstr(call->name, "Config") && chooses_connections(call->args[shape->comm + 2].pointer))
        note_lack("configured", call->name);
    int comm = comm_number(call, call->args[shape->comm].pointer);
    bool is_captured = stream_is_capturing(call->args[shape->comm + 1].pointer);
    int gpu = is_captured ? gpu_current() : NO_GPU;
    recorder_lock();
    int number = comm == NO_COMM ? 0 : describe(call, shape, comm);
    group.is_captured |= group.depth && is_captured;
    if (!group.depth)
        count_call(number, is_captured, gpu);
    else if (number)
        sequence_add(&group.calls, number);
    recorder_unlock();
    return call_nccl(call, comm, USES_COMM);
}

#define SHAPED(function, ...)                                                                      \
    static Word function(const Call *call)                                                         \
    {                                                                                              \
        static const Shape shape = {__VA_ARGS__};                                                  \
        return make_call(call, &shape);                                                            \
    }

SHAPED(all_reduce, "allreduce", 2, 4, -1, 5)
SHAPED(all_gather, "allgather", 2, -1, -1, 4)
SHAPED(reduce_scatter, "reducescatter", 2, 4, -1, 5)
SHAPED(all_to_all, "alltoall", 2, -1, -1, 4)
SHAPED(broadcast, "broadcast", 2, -1, 4, 5)
SHAPED(broadcast_in_place, "broadcast", 1, -1, 3, 4)
SHAPED(reduce, "reduce", 2, 4, 5, 6)
SHAPED(gather, "gather", 2, -1, 4, 5)
SHAPED(scatter, "scatter", 2, -1, 4, 5)
SHAPED(send, "send", 1, -1, 3, 4)
SHAPED(receive, "recv", 1, -1, 3, 4)

static Word start_group(const Call *call)
{
    group.depth++;
    return call_real(call);
}

/* The outermost does all that the group's calls asked for. */
static Word close_group(const Call *call, bool runs)
{
    if (!group.depth || --group.depth)
        return call_real(call);
    int gpu = group.is_captured ? gpu_current() : NO_GPU;
    recorder_lock();
    if (runs && group.calls.count)
        count_call(group.calls.count == 1 ? group.calls.calls[0]
                                          : sequence_close(&group.calls, "group"),
                   group.is_captured, gpu);
    recorder_unlock();
    int comm = group.comm;
    bool makes_comm = group.makes_comm;
    free(group.calls.calls);
    memset(&group, 0, sizeof group);
    int first = makes_comm ? comms_end_batch() : NO_COMM;
    Word result = call_nccl(call, comm, makes_comm ? MAKES_COMM : USES_COMM);
    if (runs && result.integer == NCCL_SUCCESS)
        comms_take_handles(call, first);
    return result;
}

static Word end_group(const Call *call)
{
    return close_group(call, true);
}

static Word simulate_group(const Call *call)
{
    return close_group(call, false);
}

const Hook call_hooks[] = {
    HOOK("ncclAllReduce", all_reduce),
    HOOK("ncclAllReduceConfig", all_reduce),
    HOOK("ncclAllGather", all_gather),
    HOOK("ncclAllGatherConfig", all_gather),
    HOOK("ncclReduceScatter", reduce_scatter),
    HOOK("ncclReduceScatterConfig", reduce_scatter),
    HOOK("ncclAlltoAll", all_to_all),
    HOOK("ncclAlltoAllConfig", all_to_all),
    HOOK("ncclBroadcast", broadcast),
    HOOK("ncclBroadcastConfig", broadcast),
    HOOK("ncclBcast", broadcast_in_place),
    HOOK("ncclReduce", reduce),
    HOOK("ncclReduceConfig", reduce),
    HOOK("ncclGather", gather),
    HOOK("ncclGatherConfig", gather),
    HOOK("ncclScatter", scatter),
    HOOK("ncclScatterConfig", scatter),
    HOOK("ncclSend", send),
    HOOK("ncclRecv", receive),
    HOOK("ncclGroupStart", start_group),
    HOOK("ncclGroupEnd", end_group),
    HOOK("ncclGroupSimulateEnd", simulate_group),
    {0},
};
