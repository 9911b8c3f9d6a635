/*
 * NCCL's communicators. Each has a key that all of its members work out alike, from its unique id
 * or from its parent's key, so that a reader can join them with no word between the processes.
 */
#include "comms.h"

#include "abi.h"
#include "accounts.h"
#include "journal.h"
#include "libraries.h"
#include "map.h"
#include "sensors/symbols.h"
#include "stacks.h"

#include <stddef.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct {
    uint64_t key; /* from which its children's are made, and so the same on all its ranks */
    int gpu, stack;
    int next_in_batch; /* one process may make a communicator on each of its GPUs at once */
    bool has_place;    /* its rank and size are written */
    void *awaited;     /* where NCCL has yet to put its handle, or NULL */
} Comm;

static struct {
    int count;
    Comm all[RECORDING_MAX_COMMS + 1];
    Map handles;
    Map children; /* how often some ranks of a communicator have made one together */
} comms;

static _Thread_local int first_in_batch, last_in_batch;

/* A function of the NCCL that the call is for. */
static bool bind_beside(const Call *call, const char *name, void *slot)
{
    const char *path = library_at((uintptr_t)call->real).path;
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool is_bound = library && symbol_bind(library, name, slot);
    if (library)
        dlclose(library);
    return is_bound;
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
    journal_line("member %d %d %d", number, rank, ranks);
}

int comm_add(const Call *call, const Origin *origin)
{
    int (*get_version)(int *code) = NULL;
    int version = 0;
    if (bind_beside(call, "ncclGetVersion", &get_version))
        get_version(&version);
    int stack = stack_current();
    recorder_work++;
    recorder_lock();
    int number = comms.count < RECORDING_MAX_COMMS ? ++comms.count : NO_COMM;
    if (number == NO_COMM) {
        note_lack_locked("limit", "communicators");
        recorder_unlock();
        return NO_COMM;
    }
    /* With no context yet, NCCL takes the first device. */
    int gpu = origin->gpu == NO_GPU ? 0 : origin->gpu;
    comms.all[number] = (Comm){.key = origin->is_grown ? 0 : origin->key,
                               .gpu = gpu,
                               .stack = stack,
                               .awaited = origin->handle};
    comms.all[last_in_batch].next_in_batch = last_in_batch ? number : NO_COMM;
    first_in_batch = last_in_batch ? first_in_batch : number;
    last_in_batch = number;
    settings_write_before_init();
    journal_add("comm %lld %d %d %016llx %s %d %d", (long long)journal_time_us(), number, gpu,
                (unsigned long long)origin->key, origin->how, origin->parent, version);
    add_config(origin->config);
    journal_end();
    if (stack != NO_STACK)
        journal_line("made_at %d %d", number, stack);
    if (origin->newcomers_key)
        journal_line("newcomers %d %016llx", number, (unsigned long long)origin->newcomers_key);
    if (origin->ranks)
        write_place(number, origin->rank, origin->ranks);
    recorder_unlock();
    return number;
}

int comm_stack(int number)
{
    return comms.all[number].stack;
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
static Numbered *adopt(int number, const void *handle)
{
    Numbered *entry = map_add(&comms.handles, (uintptr_t)handle, sizeof *entry);
    if (entry)
        entry->number = number;
    comms.all[number].awaited = NULL;
    return entry;
}

/* Locked. The job may have freed the handle's variable, so it is read with a system call. */
static void *read_awaited(int number)
{
    void *there = NULL;
    struct iovec ours = {&there, sizeof there};
    struct iovec its = {comms.all[number].awaited, sizeof there};
    return its.iov_base && process_vm_readv(getpid(), &ours, 1, &its, 1, 0) > 0 ? there : NULL;
}

/* Locked. A split that does not block gets its handle late. */
static Numbered *adopt_late(const void *handle)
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

int comm_find(const Call *call, void *handle, bool is_ready)
{
    recorder_lock();
    const Numbered *entry = map_find(&comms.handles, (uintptr_t)handle);
    entry = entry ? entry : adopt_late(handle);
    int number = entry ? entry->number : NO_COMM;
    bool lacks_place = entry && !comms.all[number].has_place;
    if (entry && is_ready)
        settings_write_after_init();
    recorder_unlock();
    if (lacks_place && is_ready)
        ask_place(call, number, handle);
    return number;
}

int comm_number(const Call *call, void *handle)
{
    int number = comm_find(call, handle, true);
    if (number == NO_COMM && handle)
        note_lack("unseen", call->name);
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
            comm_find(call, handle, true);
    }
}

void comm_write_event(const char *what, int number)
{
    recorder_lock();
    accounts_write(true);
    journal_line("%s %lld %d", what, (long long)journal_time_us(), number);
    recorder_unlock();
}

/* An init or a grow has its handle at once, even in a group or when it does not block. */
void comm_take_handle(const Call *call, int number, const Origin *origin, Word result)
{
    bool is_done = result.integer == NCCL_SUCCESS && !origin->is_grouped;
    if (number == NO_COMM)
        return;
    if (result.integer != NCCL_SUCCESS && result.integer != NCCL_IN_PROGRESS) {
        comm_write_event("failed", number);
        return;
    }
    bool is_early = origin->parent == NO_COMM || origin->is_grown;
    if (!origin->handle || !*origin->handle || !(is_done || is_early))
        return;
    recorder_lock();
    adopt(number, *origin->handle);
    accounts_write(true);
    recorder_unlock();
    comm_find(call, *origin->handle, is_done);
}

Origin comm_next_child(int parent, uint64_t absent, uint64_t mark)
{
    recorder_lock();
    const Comm *from = &comms.all[parent];
    Numbered *children = map_add(&comms.children, absent + parent, sizeof *children);
    const uint64_t lineage[] = {from->key, absent, children ? children->number++ : 0, mark};
    Origin origin = {
        .key = hash_bytes(HASH_START, lineage, sizeof lineage), .gpu = from->gpu, .parent = parent};
    recorder_unlock();
    return origin;
}

void comm_forget(const void *handle)
{
    recorder_lock();
    map_remove(&comms.handles, map_find(&comms.handles, (uintptr_t)handle));
    recorder_unlock();
}
