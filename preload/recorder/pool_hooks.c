/* The hooks on the functions of stream-ordered pools. */
#include "accounts.h"
#include "driver.h"
#include "gpus.h"
#include "graphs.h"
#include "hooks.h"
#include "locks.h"
#include "map.h"
#include "model/gpu.h"
#include "pools.h"
#include "tensors.h"

#include <string.h>

/* Where the job asked for a pool's memory to be. One that has none is of the current GPU. */
typedef struct {
    uint64_t handle;
    Location location;
    bool is_managed;
} Place;

static Map places;

/* Under backend:cudaMallocAsync, PyTorch reports no tensors; each is allocated from this. */
static void *_Atomic pools_of_tensors[MAX_VISIBLE_GPUS];

static Word allocate_from(const Call *call, int gpu, void *handle)
{
    recorder_lock();
    const Place *place = map_find(&places, (uintptr_t)handle);
    bool is_managed = place && place->is_managed;
    if (place && !is_managed)
        gpu = place->location.type == ABI_CU_LOCATION_DEVICE ? place->location.id : NO_GPU;
    bool is_new = handle && gpu != NO_GPU && !pool_is_known(handle);
    recorder_unlock();
    gpus_begin_change();
    Word result = call_real(call);
    if (is_new && result.integer == ABI_CU_SUCCESS) {
        Account *account =
            caller_account(call, gpu, is_managed ? MEMORY_MANAGED : MEMORY_ON_GPU, 0);
        if (account && strcmp(site_of(call).name, TENSORS_ALLOCATOR) == 0)
            pools_of_tensors[gpu] = handle;
        recorder_lock();
        pool_add(handle, gpu, account);
        recorder_unlock();
    }
    /* By default a pool gives its memory back at each synchronize, long before the next reading. */
    bool has_allocated = handle && gpu != NO_GPU && result.integer == ABI_CU_SUCCESS;
    if (has_allocated)
        pool_read(handle);
    gpus_end_change();
    if (has_allocated && gpu < MAX_VISIBLE_GPUS && handle == pools_of_tensors[gpu] &&
        call->args[1].number)
        tensor_add(gpu, *(uint64_t *)call->args[0].pointer, (int64_t)call->args[1].number);
    if (result.integer == ABI_CU_ERROR_OUT_OF_MEMORY)
        gpu_check_result(result, gpu, caller_account(call, gpu, MEMORY_ON_GPU, 0),
                         (int64_t)call->args[1].number);
    return result;
}

/* (&address, bytes, stream). In a capture, the memory is the graph's. */
static Word allocate(const Call *call)
{
    int gpu = gpu_current();
    void *handle = NULL;
    if (gpu != NO_GPU && !stream_is_capturing(call->args[2].pointer))
        driver()->DeviceGetMemPool(&handle, gpu);
    return allocate_from(call, gpu, handle);
}

/* (&address, bytes, pool, stream) */
static Word allocate_from_pool(const Call *call)
{
    return allocate_from(call, gpu_current(), call->args[2].pointer);
}

/* Once a call has put a pool where its first argument points. */
static void add_place(const Call *call, Location location, int type)
{
    recorder_lock();
    Place *place = map_add(&places, *(uint64_t *)call->args[0].pointer, sizeof *place);
    if (place)
        *place = (Place){place->handle, location, type == ABI_CU_ALLOCATION_IS_MANAGED};
    recorder_unlock();
}

/* (&pool, &properties) */
static Word create(const Call *call)
{
    Word result = call_real(call);
    const MemoryProperties *properties = call->args[1].pointer;
    if (result.integer == ABI_CU_SUCCESS)
        add_place(call, properties->location, properties->type);
    return result;
}

/* (&pool, &location, type) */
static Word get_by_location(const Call *call)
{
    Word result = call_real(call);
    const Location *location = call->args[1].pointer;
    if (result.integer == ABI_CU_SUCCESS && location)
        add_place(call, *location, call->args[2].integer);
    return result;
}

/* (pool) */
static Word destroy(const Call *call)
{
    gpus_read();
    gpus_hold_readings();
    gpus_begin_change();
    recorder_lock();
    pool_remove(call->args[0].pointer);
    map_remove(&places, map_find(&places, call->args[0].number));
    recorder_unlock();
    gpus_allow_readings();
    Word result = call_real(call);
    gpus_end_change();
    return result;
}

const Hook pool_hooks[] = {
    HOOK("cuMemAllocAsync", allocate),
    HOOK("cuMemAllocFromPoolAsync", allocate_from_pool),
    HOOK("cuMemPoolCreate", create),
    HOOK("cuMemGetDefaultMemPool", get_by_location),
    HOOK("cuMemGetMemPool", get_by_location),
    HOOK("cuMemPoolDestroy", destroy),
    {0},
};
