/*
 * NCCL's communicators. Each has a key that all of its members work out alike, from its unique id
 * or from its parent's key, so that a reader can join them with no word between the processes.
 */
#include "recorder.h"

#include "sensors/nccl.h"
#include "sensors/symbols.h"

#include <stddef.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct {
    uint64_t key;
    int gpu;
    int next_in_batch; /* one process may make a communicator on each of its GPUs at once */
    bool has_place;    /* its rank and size are written */
    void *awaited;     /* where NCCL has yet to put its handle, or NULL */
} Comm;

typedef struct {
    uint64_t handle;
    int number;
} Handle;

/* How often some ranks of a communicator have made a child together. */
typedef struct {
    uint64_t hash, count;
} Litter;

static struct {
    int count;
    Comm all[RECORDING_MAX_COMMS + 1];
    Map handles, litters;
    uint64_t settings_hash;
} comms;

static _Thread_local int first_in_batch, last_in_batch;

/* A function of the NCCL that the call is for. */
static bool bind_beside(const Call *call, const char *name, void *slot)
{
    const char *path = library_of((uintptr_t)call->real);
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool is_bound = library && symbol_bind(library, name, slot);
    if (library)
        dlclose(library);
    return is_bound;
}

static bool is_setting(const char *variable)
{
    static const char *const prefixes[] = {"NCCL_", "NVSHMEM_", "CUDA_"};
    bool found = false;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        found |= strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0;
    return found;
}

/* Locked. vLLM and SGLang set theirs inside the process. */
static void write_settings(void)
{
    uint64_t hash = HASH_START;
    for (char **variable = environ; variable && *variable; variable++)
        hash = is_setting(*variable) ? hash_bytes(hash, *variable, strlen(*variable) + 1) : hash;
    if (hash == comms.settings_hash)
        return;
    comms.settings_hash = hash;
    journal_add("settings");
    for (char **variable = environ; variable && *variable; variable++) {
        if (is_setting(*variable))
            journal_add_text(*variable);
    }
    journal_end();
}

/* It is as long as its `size` says, and has no field that is newer than its `version`. */
static void add_config(const NcclConfig *config)
{
#define ADD_FIELD(field, since)                                                                    \
    if (config && offsetof(NcclConfig, field) < config->size &&                                    \
        (config->version >= (since) || (since) == 21600) &&                                        \
        config->field != ABI_NCCL_CONFIG_UNSET)                                                    \
        journal_add(" " #field " %d", config->field);
    CONFIG_FIELDS(ADD_FIELD)
}

/* Locked. */
static void write_place(int number, int rank, int ranks)
{
    comms.all[number].has_place = true;
    journal_add("member %d %d %d", number, rank, ranks);
    journal_end();
}

typedef struct {
    const char *how;
    uint64_t key;
    int gpu, parent;
    int rank, ranks; /* `ranks` is 0 if only NCCL knows them */
    const NcclConfig *config;
    void **handle;
} Birth;

static int add_comm(const Call *call, const Birth *birth)
{
    int (*get_version)(int *code) = NULL;
    int version = 0;
    if (bind_beside(call, "ncclGetVersion", &get_version))
        get_version(&version);
    bypasses_note();
    recorder_lock();
    int number = comms.count < RECORDING_MAX_COMMS ? ++comms.count : NO_COMM;
    if (number == NO_COMM) {
        journal_note_locked("limit", "communicators");
        recorder_unlock();
        return NO_COMM;
    }
    /* With no context yet, NCCL takes the first device. */
    int gpu = birth->gpu == NO_GPU ? 0 : birth->gpu;
    comms.all[number] = (Comm){.key = birth->key, .gpu = gpu, .awaited = birth->handle};
    comms.all[last_in_batch].next_in_batch = last_in_batch ? number : NO_COMM;
    first_in_batch = last_in_batch ? first_in_batch : number;
    last_in_batch = number;
    write_settings();
    journal_add("comm %lld %d %d %016llx %s %d %d", (long long)recorder_time_us(), number, gpu,
                (unsigned long long)birth->key, birth->how, birth->parent, version);
    add_config(birth->config);
    journal_end();
    if (birth->ranks)
        write_place(number, birth->rank, birth->ranks);
    recorder_unlock();
    return number;
}

int comms_end_batch(void)
{
    int first = last_in_batch ? first_in_batch : NO_COMM;
    last_in_batch = NO_COMM;
    return first;
}

int comm_on_gpu(int comm, int gpu)
{
    for (int other = comm; other != NO_COMM; other = comms.all[other].next_in_batch) {
        if (comms.all[other].gpu == gpu)
            return other;
    }
    return comm;
}

/* Locked. */
static Handle *adopt(int number, const void *handle)
{
    Handle *entry = map_add(&comms.handles, (uintptr_t)handle, sizeof *entry);
    if (entry)
        entry->number = number;
    comms.all[number].awaited = NULL;
    return entry;
}

/* Locked. The job may have freed the place for the handle by now, so the kernel reads that for us.
 */
static void *read_awaited(int number)
{
    void *there = NULL;
    struct iovec ours = {&there, sizeof there};
    struct iovec its = {comms.all[number].awaited, sizeof there};
    return its.iov_base && process_vm_readv(getpid(), &ours, 1, &its, 1, 0) > 0 ? there : NULL;
}

/* Locked. A split that does not block gets its handle late. */
static Handle *adopt_late(const void *handle)
{
    for (int number = comms.count; handle && number > 0; number--) {
        if (read_awaited(number) == handle)
            return adopt(number, handle);
    }
    return NULL;
}

static void ask_place(const Call *call, int number, void *handle)
{
    int (*get_rank)(void *comm, int *rank) = NULL;
    int (*get_ranks)(void *comm, int *ranks) = NULL;
    int rank = 0;
    int ranks = 0;
    bool knows = bind_beside(call, "ncclCommUserRank", &get_rank) &&
                 bind_beside(call, "ncclCommCount", &get_ranks) &&
                 get_rank(handle, &rank) == NCCL_SUCCESS &&
                 get_ranks(handle, &ranks) == NCCL_SUCCESS;
    recorder_lock();
    if (knows && !comms.all[number].has_place)
        write_place(number, rank, ranks);
    comms.all[number].has_place = true;
    recorder_unlock();
}

/* `is_ready` says that NCCL may be asked about it. */
static int find_comm(const Call *call, void *handle, bool is_ready)
{
    recorder_lock();
    const Handle *entry = map_find(&comms.handles, (uintptr_t)handle);
    entry = entry ? entry : adopt_late(handle);
    int number = entry ? entry->number : NO_COMM;
    bool lacks_place = entry && !comms.all[number].has_place;
    recorder_unlock();
    if (lacks_place && is_ready)
        ask_place(call, number, handle);
    return number;
}

int comm_number(const Call *call, void *handle)
{
    int number = find_comm(call, handle, true);
    if (number == NO_COMM && handle)
        journal_note("unseen", call->name);
    return number;
}

void comms_take_handles(const Call *call, int first)
{
    for (int number = first; number != NO_COMM; number = comms.all[number].next_in_batch) {
        recorder_lock();
        void *handle = read_awaited(number);
        if (handle)
            adopt(number, handle);
        recorder_unlock();
        if (handle)
            find_comm(call, handle, true);
    }
}

static void write_event(const char *what, int number)
{
    recorder_lock();
    accounts_write(true);
    journal_add("%s %lld %d", what, (long long)recorder_time_us(), number);
    journal_end();
    recorder_unlock();
}

/* An init has its handle at once, even in a group or when it does not block. */
static void take_handle(const Call *call, int number, const Birth *birth, Word result)
{
    bool is_done = result.integer == NCCL_SUCCESS && !calls_are_grouped();
    if (number == NO_COMM)
        return;
    if (result.integer != NCCL_SUCCESS && result.integer != NCCL_IN_PROGRESS) {
        write_event("failed", number);
        return;
    }
    if (!birth->handle || !*birth->handle || !(is_done || birth->parent == NO_COMM))
        return;
    recorder_lock();
    adopt(number, *birth->handle);
    accounts_write(true);
    recorder_unlock();
    find_comm(call, *birth->handle, is_done);
}

static Word make_comm(const Call *call, Birth birth)
{
    int number = add_comm(call, &birth);
    Word result = call_nccl(call, number, true);
    take_handle(call, number, &birth, result);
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
        numbers[i] = add_comm(call, &births[i]);
    }
    comms_end_batch();
    Word result = call_nccl(call, numbers[0], true);
    for (int i = 0; i < ranks; i++)
        take_handle(call, numbers[i], &births[i], result);
    return result;
}

/*
 * (parent, two more, &comm, configuration). `absent` stands for the ranks that do not make the
 * call, and `mark` tells its children apart.
 */
static Word make_child(const Call *call, const char *how, uint64_t absent, uint64_t mark,
                       bool is_member)
{
    int parent = comm_number(call, call->args[0].pointer);
    recorder_lock();
    const Comm *from = &comms.all[parent];
    Litter *litter = map_add(&comms.litters, absent + parent, sizeof *litter);
    const uint64_t lineage[] = {from->key, absent, litter ? litter->count++ : 0, mark};
    Birth birth = {.how = how,
                   .key = hash_bytes(HASH_START, lineage, sizeof lineage),
                   .gpu = from->gpu,
                   .parent = parent,
                   .config = call->args[4].pointer,
                   .handle = call->args[3].pointer};
    recorder_unlock();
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

/* (comm). A communicator that is ended may never have become ready. */
static Word change(const Call *call, const char *what, bool ends)
{
    int number = find_comm(call, call->args[0].pointer, !ends);
    if (number != NO_COMM)
        write_event(what, number);
    recorder_lock();
    map_remove(&comms.handles, ends ? map_find(&comms.handles, call->args[0].number) : NULL);
    recorder_unlock();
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
    return call_nccl(call, find_comm(call, call->args[0].pointer, false), false);
}

const Hook comm_hooks[] = {
    HOOK("ncclCommInitRank", init_rank),
    HOOK("ncclCommInitRankConfig", init_rank),
    HOOK("ncclCommInitRankScalable", init_scalable),
    HOOK("ncclCommInitAll", init_all),
    HOOK("ncclCommSplit", split),
    HOOK("ncclCommShrink", shrink),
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
