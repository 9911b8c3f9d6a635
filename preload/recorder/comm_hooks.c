/* The hooks on NCCL's functions that make, change and end a communicator. */
#include "abi.h"
#include "calls.h"
#include "comms.h"
#include "gpus.h"
#include "hooks.h"
#include "journal.h"
#include "model/gpu.h"

#include <string.h>
#include <unistd.h>

static Word make_comm(const Call *call, Origin origin)
{
    bypasses_note(nccl_hook_named);
    origin.is_grouped = calls_are_grouped();
    int number = comm_add(call, &origin);
    Word result = call_nccl(call, number, MAKES_COMM);
    comm_take_handle(call, number, &origin, result);
    if (!origin.is_grouped)
        comms_end_batch();
    return result;
}

static Origin init_of(const Call *call, const UniqueId *id, int rank)
{
    return (Origin){.how = "init",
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
    Origin origin = init_of(call, &id, va_arg(*call->rest, int));
    if (strstr(call->name, "Config"))
        origin.config = va_arg(*call->rest, const NcclConfig *);
    return make_comm(call, origin);
}

/* (&comm, ranks, rank, count of ids, ids, configuration) */
static Word init_scalable(const Call *call)
{
    Origin origin = init_of(call, call->args[4].pointer, call->args[2].integer);
    origin.config = call->args[5].pointer;
    return make_comm(call, origin);
}

/* (comms, count, devices or NULL) */
static Word init_all(const Call *call)
{
    void **handles = call->args[0].pointer;
    int ranks = call->args[1].integer;
    const int *devices = call->args[2].pointer;
    if (!handles || ranks < 1 || ranks > MAX_VISIBLE_GPUS)
        return call_real(call);
    bypasses_note(nccl_hook_named);
    const int64_t moment[] = {getpid(), journal_time_us()};
    Origin origins[MAX_VISIBLE_GPUS];
    int numbers[MAX_VISIBLE_GPUS];
    for (int i = 0; i < ranks; i++) {
        origins[i] = (Origin){.how = "init",
                              .key = hash_bytes(HASH_START, moment, sizeof moment),
                              .gpu = devices ? devices[i] : i,
                              .rank = i,
                              .ranks = ranks,
                              .handle = &handles[i],
                              .is_grouped = calls_are_grouped()};
        numbers[i] = comm_add(call, &origins[i]);
    }
    comms_end_batch();
    Word result = call_nccl(call, numbers[0], MAKES_COMM);
    for (int i = 0; i < ranks; i++)
        comm_take_handle(call, numbers[i], &origins[i], result);
    return result;
}

/* (parent, two more, &comm, configuration) */
static Word make_child(const Call *call, const char *how, uint64_t absent, uint64_t mark,
                       bool is_member)
{
    int parent = comm_number(call, call->args[0].pointer);
    Origin origin = comm_next_child(parent, absent, mark);
    origin.how = how;
    origin.config = call->args[4].pointer;
    origin.handle = call->args[3].pointer;
    return is_member && parent != NO_COMM ? make_comm(call, origin)
                                          : call_nccl(call, parent, USES_COMM);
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
    Origin origin = init_of(call, call->args[2].pointer, call->args[3].integer);
    if (parent != NO_COMM) {
        uint64_t newcomers_key = origin.key;
        origin = comm_next_child(parent, 0, 0);
        origin.how = "grow";
        origin.newcomers_key = newcomers_key;
    }
    origin.is_grown = true;
    origin.handle = call->args[4].pointer;
    origin.config = call->args[5].pointer;
    return make_comm(call, origin);
}

/* (comm). It may never have become ready. */
static Word end_comm(const Call *call)
{
    int number = comm_find(call, call->args[0].pointer, false);
    if (number != NO_COMM)
        comm_write_event(strstr(call->name, "Abort") ? "abort" : "destroy", number);
    comm_forget(call->args[0].pointer);
    gpus_teardowns++;
    Word result = call_nccl(call, number, ENDS_COMM);
    gpus_teardowns--;
    return result;
}

/* (comm, ...) */
static Word suspend_or_resume(const Call *call)
{
    int number = comm_find(call, call->args[0].pointer, true);
    if (number != NO_COMM)
        comm_write_event(strstr(call->name, "Suspend") ? "suspend" : "resume", number);
    return call_nccl(call, number, USES_COMM);
}

static Word allocate_for_job(const Call *call)
{
    note_lack("unwrapped", call->name);
    NcclTask outer = nccl_task;
    nccl_task = (NcclTask){.is_running = true, .allocates_for_job = true};
    Word result = call_real(call);
    nccl_task = outer;
    return result;
}

/* What it allocates counts for the communicator, if that is its first argument. */
static Word name_only(const Call *call)
{
    note_lack("unwrapped", call->name);
    return call_nccl(call, comm_find(call, call->args[0].pointer, false), ADDS_TO_COMM);
}

const Hook comm_hooks[] = {
    HOOK("ncclCommInitRank", init_rank),
    HOOK("ncclCommInitRankConfig", init_rank),
    HOOK("ncclCommInitRankScalable", init_scalable),
    HOOK("ncclCommInitAll", init_all),
    HOOK("ncclCommSplit", split),
    HOOK("ncclCommShrink", shrink),
    HOOK("ncclCommGrow", grow),
    HOOK("ncclCommDestroy", end_comm),
    HOOK("ncclCommAbort", end_comm),
    HOOK("ncclCommSuspend", suspend_or_resume),
    HOOK("ncclCommResume", suspend_or_resume),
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

const Hook *nccl_hook_named(const char *name)
{
    const Hook *hook = hook_named(call_hooks, name);
    return hook ? hook : hook_named(comm_hooks, name);
}
