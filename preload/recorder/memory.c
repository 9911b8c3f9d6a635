/*
 * cuMemAlloc() and its kin. The driver packs small allocations into granules, and a granule counts
 * for whoever opened it until the last one in it is freed.
 */
#include "recorder.h"

typedef struct {
    uint64_t address;
    int64_t bytes;
    int gpu, account;
    bool is_managed;
} Allocation;

typedef struct {
    uint64_t number;
    int account, users;
} Granule;

static Map allocations, granules;

/* Returns what the allocation's own account gains by it. `sign` is 1 to use it, and -1 to leave. */
static int64_t share_granule(uint64_t number, int account, int sign)
{
    Granule *granule = map_add(&granules, number, sizeof *granule);
    if (!granule)
        return 0;
    if (granule->users == 0)
        granule->account = account;
    granule->users += sign;
    int64_t bytes = granule->users == (sign > 0) ? sign * GRANULE_BYTES : 0;
    int payer = granule->account;
    if (granule->users == 0)
        map_remove(&granules, granule);
    if (payer == account)
        return bytes;
    account_charge(payer, bytes);
    return 0;
}

static void charge(const Allocation *allocation, int sign)
{
    uint64_t first = allocation->address / GRANULE_BYTES;
    uint64_t last = (allocation->address + allocation->bytes - 1) / GRANULE_BYTES;
    int64_t bytes = sign * allocation->bytes;
    if (!allocation->is_managed) {
        bytes = share_granule(first, allocation->account, sign);
        if (last != first)
            bytes += share_granule(last, allocation->account, sign) +
                     sign * (int64_t)(last - first - 1) * GRANULE_BYTES;
    }
    account_charge(allocation->account, bytes);
}

/* Locked. */
static void forget(uint64_t address)
{
    Allocation *allocation = map_find(&allocations, address);
    if (allocation)
        charge(allocation, -1);
    map_remove(&allocations, allocation);
}

static void remember(Allocation made)
{
    recorder_lock();
    forget(made.address); /* the end of a context frees its memory with no call */
    Allocation *allocation = map_add(&allocations, made.address, sizeof made);
    if (allocation) {
        *allocation = made;
        charge(allocation, 1);
    }
    recorder_unlock();
}

/* Its first argument is where the address goes. It allocates `*row_bytes` times `rows`. */
static Word allocate_rows(const Call *call, const uint64_t *row_bytes, uint64_t rows,
                          bool is_managed)
{
    /* A shim may answer one call with another, and that one then says what was allocated. */
    static _Thread_local unsigned calls;
    unsigned this_call = ++calls;
    int gpu = gpu_current();
    int account = caller_account(gpu, is_managed);
    gpus_begin_change();
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS && *row_bytes && rows && calls == this_call)
        remember((Allocation){*(uint64_t *)call->args[0].pointer, (int64_t)(*row_bytes * rows), gpu,
                              account, is_managed});
    gpus_end_change();
    gpu_check_result(result, gpu, account, rows == 1 ? (int64_t)*row_bytes : 0);
    return result;
}

/* (&address, bytes) */
static Word allocate(const Call *call)
{
    return allocate_rows(call, &call->args[1].number, 1, false);
}

static Word allocate_managed(const Call *call)
{
    return allocate_rows(call, &call->args[1].number, 1, true);
}

/* (&address, &pitch, width, height, element) */
static Word allocate_pitched(const Call *call)
{
    return call->args[1].pointer
               ? allocate_rows(call, call->args[1].pointer, call->args[3].number, false)
               : call_real(call);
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

/* Locked. */
static void forget_all_of(int gpu)
{
    Map others = {0};
    for (Allocation *each = NULL; (each = map_any(&allocations));) {
        Allocation *kept = each->gpu == gpu ? NULL : map_add(&others, each->address, sizeof *kept);
        if (kept)
            *kept = *each;
        else
            charge(each, -1);
        map_remove(&allocations, each);
    }
    allocations = others;
}

/* (device). It frees the context and all of its allocations, with no call for each. */
static Word reset_context(const Call *call)
{
    gpus_begin_change();
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS) {
        recorder_lock();
        forget_all_of(call->args[0].integer);
        recorder_unlock();
        gpu_close(call->args[0].integer);
    }
    gpus_end_change();
    return result;
}

const Hook memory_hooks[] = {
    HOOK("cuDevicePrimaryCtxReset", reset_context),
    HOOK("cuMemAlloc", allocate),
    HOOK("cuMemAllocManaged", allocate_managed),
    HOOK("cuMemAllocPitch", allocate_pitched),
    HOOK("cuMemFree", release),
    HOOK("cuMemFreeAsync", release),
    {0},
};
