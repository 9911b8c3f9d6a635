#include "sensors/trace.h"

#include "sensors/constants.h"
#include "sensors/host.h"
#include "sensors/ledger.h"
#include "sensors/repeats.h"
#include "sensors/watched.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* A call may be waiting for the thread that we hold back, so that is let through after this. */
#define PATIENCE_S 2

#define STACK_DEPTH 64

/* CUPTI's callback reaches this from any thread. */
static struct {
    bool is_on;
    const Nvml *nvml;
    const void *nccl_base, *nvshmem_base;
    atomic_int overtaking; /* calls that are running without the lock */
    atomic_int overtakes;  /* how many ever have */
    pthread_mutex_t lock;  /* guards what follows, from a call's entry to its exit */
    int overtakes_before;  /* at the call's entry; -1 if one was running then */
    int overtakes_told;
    int64_t gpu_bytes, pinned_bytes; /* at the last reading */
    int64_t shm_bytes;
    bool has_imported;
    Ledger ledger;
    Repeats repeats;
    Repeat repeat;    /* the call in progress */
    bool is_forecast; /* gpu_bytes is, as calls have gone without a reading */
    Origin *freeing;  /* whose frees are among those, or NULL */
    int64_t unread_free_bytes;
} tracer = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The call for which this thread holds the lock, or NULL. */
static _Thread_local const char *inside;

/* Watched calls that this thread is in. One that another makes is a part of that one. */
static _Thread_local int nesting;

static bool take_turn(void)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += PATIENCE_S;
    if (pthread_mutex_timedlock(&tracer.lock, &limit) != 0) {
        tracer.overtaking++;
        tracer.overtakes++;
        return false;
    }
    tracer.overtakes_before = tracer.overtakes;
    if (tracer.overtaking)
        tracer.overtakes_before = -1;
    return true;
}

/* How far a figure has moved since it was last read. */
static int64_t advance(int64_t *last, int64_t now)
{
    int64_t moved = known_difference(now, *last);
    *last = now;
    return moved == UNKNOWN ? 0 : moved;
}

/* The same within a call, or 0 when another ran meanwhile and may have moved it. */
static int64_t advance_alone(int64_t *last, int64_t now)
{
    int64_t moved = advance(last, now);
    return tracer.overtakes == tracer.overtakes_before ? moved : 0;
}

static const void *base_of(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* The origin of the call in progress. */
static Origin *origin_here(const char *function, TracedCalls place)
{
    void *stack[STACK_DEPTH];
    int depth = backtrace(stack, STACK_DEPTH);
    snprintf(place.call, sizeof place.call, "%s", function);
    for (int i = 0; i < depth && place.depth < MAX_FRAMES; i++) {
        const char *base = base_of(stack[i]);
        if (base && (base == tracer.nccl_base || base == tracer.nvshmem_base))
            place.frames[place.depth++] =
                (Frame){(uint32_t)((const char *)stack[i] - base), base == tracer.nvshmem_base};
    }
    return ledger_origin(&tracer.ledger, &place);
}

static const void *pointer_in(const CuptiCall *call, int argument)
{
    const void *pointer = NULL;
    memcpy(&pointer, &call->arguments[argument], sizeof pointer);
    return pointer;
}

/* The origin of the allocation that a call goes on with, or NULL. */
static Origin *earlier_origin(const CuptiCall *call, Role role)
{
    if (role < MAPS || role >= MAY_ALLOCATE)
        return NULL;
    return ledger_recall(&tracer.ledger, call->arguments[role == MAPS ? 3 : 0]);
}

static bool is_on_host(const CuptiCall *call, Role role)
{
    if (role == CREATES)
        return ((const int *)pointer_in(call, 2))[ABI_CU_LOCATION_OFFSET / sizeof(int)] !=
               ABI_CU_LOCATION_DEVICE;
    const Origin *origin = earlier_origin(call, role);
    return origin ? origin->made.on_host : role == ALLOCATES_HOST;
}

/* Mapping takes no GPU memory, and NVML is slow in a process that has thousands of allocations. */
static bool needs_reading(Role role)
{
    return role != MAPS && role != CONTINUES && role != IMPORTS;
}

/* Starts from a new reading, and takes back what was foreseen to be freed and is still there. */
static void read_afresh(void)
{
    int64_t surplus = advance(&tracer.gpu_bytes, nvml_process_bytes(tracer.nvml));
    int64_t kept = MIN(surplus, tracer.unread_free_bytes);
    if (kept > 0) {
        tracer.freeing->freed.gpu_bytes += kept;
        tracer.freeing->freed.count -= kept / MAX(tracer.freeing->made.each_bytes, 1);
        repeats_doubt_frees(&tracer.repeats);
    }
    tracer.unread_free_bytes = 0;
    tracer.is_forecast = false;
}

static Repeat as_repeat(const CuptiCall *call, const Watched *watched)
{
    RepeatKind kind = watched->repeat;
    if (kind == REPEAT_KERNEL_USE)
        return (Repeat){kind, watched_kernel_use(watched, call), 0};
    if (kind != REPEAT_CREATION && kind != REPEAT_UNDOING)
        return (Repeat){.kind = kind};
    if (is_on_host(call, watched->role))
        return (Repeat){0};
    if (kind == REPEAT_CREATION)
        return (Repeat){kind, call->arguments[1], (int64_t)call->arguments[1]};
    const Origin *origin = earlier_origin(call, watched->role);
    if (!origin)
        return (Repeat){0};
    return (Repeat){tracer.has_imported ? REPEAT_NONE : kind, (uintptr_t)origin,
                    watched->role == UNMAPS ? (int64_t)call->arguments[1] : 0};
}

static void enter(const CuptiCall *call, const Watched *watched)
{
    if (nesting++ || !take_turn())
        return;
    inside = call->function;
    tracer.repeat = as_repeat(call, watched);
    if (repeats_foresee(&tracer.repeats, tracer.repeat, &(int64_t){0}))
        tracer.is_forecast |= tracer.repeat.kind != REPEAT_STREAM_END;
    else if (needs_reading(watched->role))
        read_afresh();
    tracer.pinned_bytes = is_on_host(call, watched->role) ? host_mappings().driver_bytes : UNKNOWN;
}

static void charge(TracedCalls *sum, bool counts, int64_t gpu_bytes, int64_t pinned_bytes)
{
    sum->count += counts;
    sum->gpu_bytes += gpu_bytes;
    sum->pinned_bytes += pinned_bytes;
}

static void charge_allocation(const CuptiCall *call, Role role, int64_t gpu, int64_t pinned)
{
    int64_t size = (int64_t)call->arguments[1];
    Origin *origin = origin_here(
        call->function, (TracedCalls){.each_bytes = size, .on_host = is_on_host(call, role)});
    if (!origin)
        return;
    charge(&origin->made, true, gpu, pinned);
    ledger_remember(&tracer.ledger, *(const uint64_t *)pointer_in(call, 0), origin);
}

/*
 * When an owner frees what a peer on the same GPU has mapped, that counts for the peer until it
 * lets go too. Readings then move with other ranks' calls, so what is unmapped counts instead.
 */
static int64_t moved_by(Role role, Origin *origin)
{
    Repeat repeat = tracer.repeat;
    int64_t gpu = 0;
    if (!repeats_foresee(&tracer.repeats, repeat, &gpu)) {
        gpu = needs_reading(role)
                  ? advance_alone(&tracer.gpu_bytes, nvml_process_bytes(tracer.nvml))
                  : 0;
    } else if (gpu) {
        tracer.gpu_bytes += tracer.gpu_bytes == UNKNOWN ? 0 : gpu;
        tracer.freeing = gpu < 0 ? origin : tracer.freeing;
        tracer.unread_free_bytes += MAX(-gpu, 0);
    }
    repeats_learn(&tracer.repeats, repeat, gpu);
    bool is_shared = tracer.has_imported && (role == UNMAPS || role == RELEASES);
    return is_shared ? -repeat.bytes : gpu;
}

static void charge_call(const CuptiCall *call, Role role)
{
    Origin *origin = earlier_origin(call, role);
    int64_t gpu = moved_by(role, origin);
    int64_t pinned = tracer.pinned_bytes == UNKNOWN
                         ? 0
                         : advance_alone(&tracer.pinned_bytes, host_mappings().driver_bytes);
    if (role < MAPS) {
        charge_allocation(call, role, gpu, pinned);
    } else if (role == IMPORTS) {
        tracer.has_imported = true;
        ledger_remember(&tracer.ledger, *(const uint64_t *)pointer_in(call, 0), NULL);
    } else if (origin && (role == FREES || role == UNMAPS || role == RELEASES)) {
        charge(&origin->freed, gpu || pinned, gpu, pinned);
    } else if (origin) {
        charge(&origin->made, false, gpu, pinned);
    } else if (gpu && (origin = origin_here(call->function, (TracedCalls){0}))) {
        charge(gpu < 0 ? &origin->freed : &origin->made, true, gpu, 0);
    }
    if (role == MAPS)
        ledger_map(&tracer.ledger, call->arguments[0], call->arguments[3]);
    /* An allocation that overtakes is not seen, and may get this address. A handle may be held
     * twice. */
    if (origin && (role == FREES || role == UNMAPS))
        ledger_remember(&tracer.ledger, call->arguments[0], NULL);
}

static void leave(const CuptiCall *call, Role role)
{
    if (--nesting)
        return;
    if (!inside) {
        tracer.overtaking--;
        return;
    }
    if (*call->result == 0)
        charge_call(call, role);
    inside = NULL;
    pthread_mutex_unlock(&tracer.lock);
}

/* A runtime may load a module through no public call, and then only this event tells. */
static void module_loaded(void)
{
    if (!inside && (nesting || !take_turn())) {
        tracer.overtaking -= !nesting;
        return;
    }
    /* Outside a call it has no reading from its start, so what overtook since the last may be in
     * it. */
    if (!inside && tracer.overtakes != tracer.overtakes_told)
        tracer.overtakes_before = -1;
    /* Against a forecast, its cost cannot be told from the forecast's error. */
    if (tracer.is_forecast)
        read_afresh();
    int64_t gpu = advance_alone(&tracer.gpu_bytes, nvml_process_bytes(tracer.nvml));
    Origin *origin =
        gpu ? origin_here(inside ? inside : "module load", (TracedCalls){.loads_code = true})
            : NULL;
    if (origin)
        charge(&origin->made, true, gpu, 0);
    if (!inside)
        pthread_mutex_unlock(&tracer.lock);
}

static void on_event(void *user, int domain, uint32_t id, const void *data)
{
    (void)user;
    (void)id;
    const CuptiCall *call = data;
    if (domain == CUPTI_RESOURCE_DOMAIN) {
        module_loaded();
        return;
    }
    const Watched *watched = watched_find(call->function);
    if (watched && call->is_exit)
        leave(call, watched->role);
    else if (watched)
        enter(call, watched);
}

bool trace_start(const Nvml *nvml, int cuda, Problem *problem)
{
    const void *nccl = dlsym(RTLD_DEFAULT, "ncclGetVersion");
    const void *nvshmem = dlsym(RTLD_DEFAULT, "nvshmem_malloc");
    tracer.nvml = nvml;
    tracer.nccl_base = base_of(nccl);
    tracer.nvshmem_base = base_of(nvshmem);
    tracer.gpu_bytes = tracer.shm_bytes = UNKNOWN;
    tracer.is_on = cupti_subscribe(on_event, nvshmem ? nvshmem : nccl, cuda, problem);
    return tracer.is_on;
}

/* No driver call makes these, so all that is known is how far they moved in a step. */
static bool take_shm(TracedCalls *calls)
{
    int64_t moved = advance(&tracer.shm_bytes, host_mappings().shm_bytes);
    *calls =
        (TracedCalls){.call = SHM_CALL, .on_host = true, .frees = moved < 0, .pinned_bytes = moved};
    return moved != 0;
}

static bool take_overlaps(TracedCalls *calls)
{
    int overtakes = tracer.overtakes;
    *calls = (TracedCalls){.call = OVERLAP_CALL, .count = overtakes - tracer.overtakes_told};
    tracer.overtakes_told = overtakes;
    return calls->count;
}

bool trace_next(TracedCalls *calls)
{
    if (!tracer.is_on)
        return false;
    pthread_mutex_lock(&tracer.lock);
    if (tracer.is_forecast)
        read_afresh();
    bool found = ledger_take(&tracer.ledger, calls) || take_shm(calls) || take_overlaps(calls);
    /* The next step starts from here, whatever moved unseen in this one. */
    if (!found) {
        read_afresh();
        repeats_end_step(&tracer.repeats);
    }
    pthread_mutex_unlock(&tracer.lock);
    return found;
}
