/* The hooks on NCCL's functions that make, change and end a communicator. */
#include "comms.h"

#include <string.h>
#include <unistd.h>

static Word make_comm(const Call *call, Birth birth)
{
    int number = comm_add(call, &birth);
    Word result = call_nccl(call, number, true);
    comm_take_handle(call, number, &birth, result);
    if (!calls_are_grouped())
        comms_end_batch();
    return result;
}

static Birth init_of(const Call *call, const UniqueId *id, int rank)
{
    return (Birth){.how = "init",
                   .key = id ? hash_bytes(HASH_START, id, sizeof *id) : 0,
                   .gpu = gpu_current(),
                   .rank = rank,
                   .ranks = call->args[1].integer,
                   .handle = call->args[0].pointer};
}

/* (&comm, ranks, id, rank), and for one of the two a configuration. */
static Word init_rank(const Call *call)
{
    (void)va_arg(*call->rest, int);
    UniqueId id = va_arg(*call->rest, UniqueId);
    Birth birth = init_of(call, &id, va_arg(*call->rest, int));
    if (strstr(call->name, "Config"))
        birth.config = va_arg(*call->rest, const NcclConfig *);
    return make_comm(call, birth);
}

/* (&comm, ranks, rank, count of ids, ids, configuration) */
static Word init_scalable(const Call *call)
{
    Birth birth = init_of(call, call->args[4].pointer, call->args[2].integer);
    birth.config = call->args[5].pointer;
    return make_comm(call, birth);
}

/* (comms, count, devices or NULL) */
static Word init_all(const Call *call)
{
    void **handles = call->args[0].pointer;
    int ranks = call->args[1].integer;
    const int *devices = call->args[2].pointer;
    if (!handles || ranks < 1 || ranks > MAX_VISIBLE_GPUS)
        return call_real(call);
    const int64_t moment[] = {getpid(), recorder_time_us()};
    Birth births[MAX_VISIBLE_GPUS];
    int numbers[MAX_VISIBLE_GPUS];
    for (int i = 0; i < ranks; i++) {
        births[i] = (Birth){.how = "init",
                            .key = hash_bytes(HASH_START, moment, sizeof moment),
                            .gpu = devices ? devices[i] : i,
                            .rank = i,
                            .ranks = ranks,
                            .handle = &handles[i]};
        numbers[i] = comm_add(call, &births[i]);
    }
    comms_end_batch();
    Word result = call_nccl(call, numbers[0], true);
    for (int i = 0; i < ranks; i++)
        comm_take_handle(call, numbers[i], &births[i], result);
    return result;
}

/* (parent, two more, &comm, configuration) */
static Word make_child(const Call *call, const char *how, uint64_t absent, uint64_t mark,
                       bool is_member)
{
    int parent = comm_number(call, call->args[0].pointer);
    Birth birth = comm_next_child(parent, absent, mark);
    birth.how = how;
    birth.config = call->args[4].pointer;
    birth.handle = call->args[3].pointer;
    return is_member && parent != NO_COMM ? make_comm(call, birth) : call_nccl(call, parent, false);
}

static Word split(const Call *call)
{
    int color = call->args[1].integer;
    return make_child(call, "split", 0, color, color != ABI_NCCL_NO_COLOR);
}

/* (parent, ranks that leave, their count, ...) */
static Word shrink(const Call *call)
{
    const int *leaving = call->args[1].pointer;
    uint64_t absent = 0;
    for (int i = 0; leaving && i < call->args[2].integer; i++)
        absent += hash_bytes(HASH_START, &leaving[i], sizeof *leaving);
    return make_child(call, "shrink", absent, 0, true);
}

/*
 * (parent, ranks, id, rank, &comm, configuration). A new rank has no parent, and of the old ones
 * only the root need have the id.
 */
static Word grow(const Call *call)
{
    int parent = comm_number(call, call->args[0].pointer);
    Birth birth = init_of(call, call->args[2].pointer, call->args[3].integer);
    if (parent != NO_COMM) {
        uint64_t newcomers_key = birth.key;
        birth = comm_next_child(parent, 0, 0);
        birth.how = "grow";
        birth.newcomers_key = newcomers_key;
    }
    birth.is_grown = true;
    birth.handle = call->args[4].pointer;
    birth.config = call->args[5].pointer;
    return make_comm(call, birth);
}

/* (comm). A communicator that is ended may never have become ready. */
static Word change(const Call *call, const char *what, bool ends)
{
    int number = comm_find(call, call->args[0].pointer, !ends);
    if (number != NO_COMM)
        comm_write_event(what, number);
    if (ends)
        comm_forget(call->args[0].pointer);
    return call_nccl(call, number, false);
}

static Word destroy(const Call *call)
{
    return change(call, "destroy", true);
}

static Word abort_comm(const Call *call)
{
    return change(call, "abort", true);
}

static Word suspend(const Call *call)
{
    return change(call, "suspend", false);
}

static Word resume(const Call *call)
{
    return change(call, "resume", false);
}

static Word allocate_for_job(const Call *call)
{
    journal_note("unwrapped", call->name);
    Employer outer = employer;
    employer = (Employer){.is_in_nccl = true, .is_for_job = true};
    Word result = call_real(call);
    employer = outer;
    return result;
}

/* What it allocates counts for the communicator, if that is its first argument. */
static Word name_only(const Call *call)
{
    journal_note("unwrapped", call->name);
    return call_nccl(call, comm_find(call, call->args[0].pointer, false), false);
}

const Hook comm_hooks[] = {
    HOOK("ncclCommInitRank", init_rank),
    HOOK("ncclCommInitRankConfig", init_rank),
    HOOK("ncclCommInitRankScalable", init_scalable),
    HOOK("ncclCommInitAll", init_all),
    HOOK("ncclCommSplit", split),
    HOOK("ncclCommShrink", shrink),
    HOOK("ncclCommGrow", grow),
    HOOK("ncclCommDestroy", destroy),
    HOOK("ncclCommAbort", abort_comm),
    HOOK("ncclCommSuspend", suspend),
    HOOK("ncclCommResume", resume),
    HOOK("ncclMemAlloc", allocate_for_job),
    /* These take no memory, or only give back what another has been named for. */
    HOOK("ncclGet*", NULL),
    HOOK("ncclCommGet*", NULL),
    HOOK("ncclCommCount", NULL),
    HOOK("ncclCommCuDevice", NULL),
    HOOK("ncclCommUserRank", NULL),
    HOOK("ncclCommMemStats", NULL),
    HOOK("ncclCommFinalize", NULL),
    HOOK("ncclCommDeregister", NULL),
    HOOK("ncclCommWindowDeregister", NULL),
    HOOK("ncclMemFree", NULL),
    HOOK("ncclParam*", NULL),
    HOOK("ncclRedOp*", NULL),
    HOOK("ncclTeam*", NULL),
    HOOK("nccl*", name_only),
    {0},
};
