/*
 * cuMemAlloc() and its kin. The driver packs small allocations into granules, and a granule counts
 * for whoever opened it until the last one in it is freed.
 */
#include "accounts.h"
#include "driver.h"
#include "environment.h"
#include "gpus.h"
#include "hooks.h"
#include "locks.h"
#include "map.h"
#include "tensors.h"

#include <sys/param.h>
#include <unistd.h>

typedef struct {
    uint64_t address;
    int64_t bytes;
    int gpu;
    Account *account;
    bool is_packed; /* into granules */
    void *context;
} Allocation;

typedef struct {
    uint64_t number;
    Account *payer;
    int users;
} Granule;

static Map allocations, granules;

/* What an allocation takes: the granules at its ends, which it may share, and the rest. */
typedef struct {
    int ends;
    uint64_t granules[2];
    int64_t own_bytes;
} Extent;

static Extent extent_of(const Allocation *allocation)
{
    uint64_t first = allocation->address / GRANULE_BYTES;
    uint64_t last = (allocation->address + allocation->bytes - 1) / GRANULE_BYTES;
    if (!allocation->is_packed)
        return (Extent){.own_bytes = allocation->bytes};
    if (first == last)
        return (Extent){1, {first}, 0};
    return (Extent){2, {first, last}, (int64_t)(last - first - 1) * GRANULE_BYTES};
}

static void charge(const Allocation *allocation)
{
    Extent extent = extent_of(allocation);
    int64_t bytes = extent.own_bytes;
    for (int i = 0; i < extent.ends; i++) {
        Granule *granule = map_add(&granules, extent.granules[i], sizeof *granule);
        if (granule && granule->users++ == 0) {
            granule->payer = allocation->account;
            bytes += GRANULE_BYTES;
        }
    }
    account_charge(allocation->account, bytes, 1);
}

static void refund(const Allocation *allocation)
{
    Extent extent = extent_of(allocation);
    int64_t bytes = extent.own_bytes;
    for (int i = 0; i < extent.ends; i++) {
        Granule *granule = map_find(&granules, extent.granules[i]);
        if (!granule || --granule->users > 0)
            continue;
        if (granule->payer == allocation->account)
            bytes += GRANULE_BYTES;
        else
            account_charge(granule->payer, -GRANULE_BYTES, 0);
        map_remove(&granules, granule);
    }
    account_charge(allocation->account, -bytes, -1);
}

/* Locked. */
static void forget(uint64_t address)
{
    Allocation *allocation = map_find(&allocations, address);
    if (allocation)
        refund(allocation);
    map_remove(&allocations, allocation);
}

static void remember(Allocation made)
{
    if (!made.context && driver()->CtxGetCurrent)
        driver()->CtxGetCurrent(&made.context);
    recorder_lock();
    forget(made.address); /* the end of a context frees its memory with no call */
    Allocation *allocation = map_add(&allocations, made.address, sizeof made);
    if (allocation) {
        *allocation = made;
        charge(allocation);
    }
    recorder_unlock();
}

/* Its first argument is where the address goes. It allocates `*row_bytes` times `rows`. */
static Word allocate_rows(const Call *call, const uint64_t *row_bytes, uint64_t rows,
                          MemoryKind kind)
{
    /* A shim may answer one call with another, and that one then says what was allocated. */
    static _Thread_local unsigned calls;
    unsigned this_call = ++calls;
    int gpu = gpu_current();
    bool is_pitched = row_bytes == call->args[1].pointer; /* and so not known yet */
    int64_t asked_bytes = is_pitched ? 0 : (int64_t)*row_bytes;
    Account *account = caller_account(call, gpu, kind, asked_bytes);
    gpus_begin_change();
    Word result = call_real(call);
    int64_t bytes = result.integer == ABI_CU_SUCCESS ? (int64_t)(*row_bytes * rows) : 0;
    bool has_own_pages = kind == MEMORY_PINNED && bytes >= GRANULE_BYTES;
    if (bytes && calls == this_call)
        remember((Allocation){*(uint64_t *)call->args[0].pointer,
                              has_own_pages ? roundup(bytes, getpagesize()) : bytes, gpu, account,
                              kind != MEMORY_MANAGED && !has_own_pages, NULL});
    gpus_end_change();
    if (kind != MEMORY_PINNED)
        gpu_check_result(result, gpu, account, asked_bytes);
    return result;
}

/* (&address, bytes) */
static Word allocate(const Call *call)
{
    return allocate_rows(call, &call->args[1].number, 1, MEMORY_ON_GPU);
}

static Word allocate_managed(const Call *call)
{
    return allocate_rows(call, &call->args[1].number, 1, MEMORY_MANAGED);
}

static Word allocate_pinned(const Call *call)
{
    return allocate_rows(call, &call->args[1].number, 1, MEMORY_PINNED);
}

/* (&address, &pitch, width, height, element) */
static Word allocate_pitched(const Call *call)
{
    return call->args[1].pointer
               ? allocate_rows(call, call->args[1].pointer, call->args[3].number, MEMORY_ON_GPU)
               : call_real(call);
}

/* (address, bytes, flags). A worker counts NCCL's segments in /dev/shm by their mappings. */
static Word register_host(const Call *call)
{
    Word result = call_real(call);
    int gpu = gpu_current();
    if (result.integer == ABI_CU_SUCCESS && !environment()->has_steps)
        remember((Allocation){call->args[0].number, (int64_t)call->args[1].number, gpu,
                              caller_account(call, gpu, MEMORY_PINNED, 0), false, NULL});
    return result;
}

/* (address). It is forgotten first, as another thread may get that address at once. */
static Word release(const Call *call)
{
    gpus_begin_change();
    recorder_lock();
    const Allocation *found = map_find(&allocations, call->args[0].number);
    Allocation was = found ? *found : (Allocation){0};
    forget(call->args[0].number);
    recorder_unlock();
    Word result = call_real(call);
    if (result.integer != ABI_CU_SUCCESS && was.bytes)
        remember(was);
    gpus_end_change();
    return result;
}

/* (address, stream) */
static Word release_in_order(const Call *call)
{
    tensor_remove(call->args[0].number);
    return release(call);
}

void allocations_forget(int gpu, const void *context)
{
    recorder_lock();
    for (Allocation *each = map_next(&allocations, NULL), *next = NULL; each; each = next) {
        next = map_next(&allocations, each);
        if (context ? each->context == context : each->gpu == gpu)
            forget(each->address);
    }
    recorder_unlock();
}

const Hook memory_hooks[] = {
    HOOK("cuMemAlloc", allocate),
    HOOK("cuMemAllocManaged", allocate_managed),
    HOOK("cuMemAllocPitch", allocate_pitched),
    HOOK("cuMemAllocHost", allocate_pinned),
    HOOK("cuMemHostAlloc", allocate_pinned),
    HOOK("cuMemFree", release),
    HOOK("cuMemFreeHost", release),
    HOOK("cuMemFreeAsync", release_in_order),
    HOOK("cuMemHostRegister", register_host),
    HOOK("cuMemHostUnregister", release),
    {0},
};
