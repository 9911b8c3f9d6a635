/* Stream-ordered pools. What one has reserved counts for whoever allocated from it first. */
#include "recorder.h"

#define MOST_POOLS 1024

typedef struct {
    void *handle; /* NULL once it is destroyed */
    int gpu, account;
    int64_t bytes;
} Pool;

/* It changes only under recorder_lock(). A pool is destroyed only while readings are held. */
static struct {
    atomic_int count;
    Pool all[MOST_POOLS];
} pools;

/* Where the job asked for a pool's memory to be. One that has none is of the current GPU. */
typedef struct {
    uint64_t handle;
    Location location;
    bool is_managed;
} Place;

static Map places;

static Pool *find_pool(const void *handle)
{
    for (int i = 0; i < pools.count; i++) {
        if (pools.all[i].handle == handle)
            return &pools.all[i];
    }
    return NULL;
}

static void set_bytes(Pool *pool, int64_t bytes)
{
    account_charge(pool->account, bytes - pool->bytes);
    pool->bytes = bytes;
}

static void read_pool(void *handle)
{
    /* A question of ours must never end the job's capture. */
    int mode = ABI_CU_CAPTURE_RELAXED;
    uint64_t bytes = 0;
    driver()->ThreadExchangeStreamCaptureMode(&mode);
    int result = driver()->MemPoolGetAttribute(handle, ABI_CU_POOL_RESERVED_BYTES, &bytes);
    driver()->ThreadExchangeStreamCaptureMode(&mode);
    recorder_lock();
    Pool *pool = find_pool(handle);
    if (pool && result == ABI_CU_SUCCESS)
        set_bytes(pool, (int64_t)bytes);
    recorder_unlock();
}

void pools_read(int gpu)
{
    for (int i = 0; i < pools.count; i++) {
        recorder_lock();
        void *handle = pools.all[i].gpu == gpu ? pools.all[i].handle : NULL;
        recorder_unlock();
        if (handle)
            read_pool(handle);
    }
}

static void add_pool(void *handle, int gpu, bool is_managed)
{
    int account = caller_account(gpu, is_managed);
    recorder_lock();
    Pool *pool = find_pool(NULL);
    if (!pool && pools.count < MOST_POOLS)
        pool = &pools.all[pools.count++];
    if (!pool)
        journal_note_locked("limit", "pools");
    else if (!find_pool(handle))
        *pool = (Pool){handle, gpu, account, 0};
    recorder_unlock();
}

static Word allocate_from(const Call *call, int gpu, void *handle)
{
    recorder_lock();
    const Place *place = map_find(&places, (uintptr_t)handle);
    bool is_managed = place && place->is_managed;
    if (place && !is_managed)
        gpu = place->location.type == ABI_CU_LOCATION_DEVICE ? place->location.id : NO_GPU;
    bool is_new = handle && gpu != NO_GPU && !find_pool(handle);
    recorder_unlock();
    gpus_begin_change();
    Word result = call_real(call);
    if (is_new && result.integer == ABI_CU_SUCCESS)
        add_pool(handle, gpu, is_managed);
    /* By default a pool gives its memory back at each synchronize, long before the next reading. */
    if (handle && gpu != NO_GPU && result.integer == ABI_CU_SUCCESS)
        read_pool(handle);
    gpus_end_change();
    if (result.integer == ABI_CU_ERROR_OUT_OF_MEMORY)
        gpu_check_result(result, gpu, caller_account(gpu, false), (int64_t)call->args[1].number);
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
    Pool *pool = find_pool(call->args[0].pointer);
    if (pool) {
        set_bytes(pool, 0);
        pool->handle = NULL;
    }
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
