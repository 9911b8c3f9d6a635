#include "pools.h"

#include "driver.h"
#include "journal.h"
#include "locks.h"

#define MOST_POOLS 1024

typedef struct {
    void *handle; /* NULL once it is destroyed */
    int gpu;
    Account *account;
    int64_t bytes;
} Pool;

/* It changes only under recorder_lock(). */
static struct {
    atomic_int count;
    Pool all[MOST_POOLS];
} pools;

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
    account_charge(pool->account, bytes - pool->bytes, bytes > pool->bytes);
    pool->bytes = bytes;
}

void pool_read(void *handle)
{
    uint64_t bytes = 0;
    int mode = driver_set_capture_mode(ABI_CU_CAPTURE_RELAXED);
    int result = driver()->MemPoolGetAttribute(handle, ABI_CU_POOL_RESERVED_BYTES, &bytes);
    driver_set_capture_mode(mode);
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
            pool_read(handle);
    }
}

bool pool_is_known(const void *handle)
{
    return find_pool(handle) != NULL;
}

void pool_add(void *handle, int gpu, Account *account)
{
    Pool *pool = find_pool(NULL);
    if (!pool && pools.count < MOST_POOLS)
        pool = &pools.all[pools.count++];
    if (!pool)
        note_lack_locked("limit", "pools");
    else if (!find_pool(handle))
        *pool = (Pool){handle, gpu, account, 0};
}

void pool_remove(const void *handle)
{
    Pool *pool = find_pool(handle);
    if (pool) {
        set_bytes(pool, 0);
        pool->handle = NULL;
    }
}
