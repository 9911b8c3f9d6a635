/* Memory regions, and copies into and out of them. */
#include "hca.h"

#include <cuda_runtime_api.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#undef ibv_reg_mr

typedef struct Region {
    struct ibv_mr verbs;
    unsigned access;
    bool on_gpu;
    LIST_ENTRY(Region) link;
} Region;

/* Copies hold the lock for reading, so that a region cannot go away under one. */
static struct {
    pthread_rwlock_t lock;
    LIST_HEAD(, Region) all;
    uint32_t last_key;
} regions = {.lock = PTHREAD_RWLOCK_INITIALIZER};

bool bounce_init(Bounce *bounce)
{
    return cudaGetDevice(&bounce->gpu) == cudaSuccess &&
           cudaHostAlloc(&bounce->bytes, CHUNK_BYTES, cudaHostAllocDefault) == cudaSuccess &&
           cudaStreamCreateWithFlags(&bounce->stream, cudaStreamNonBlocking) == cudaSuccess;
}

static bool is_on_gpu(const void *address)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeDevice;
}

EXPORT struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
    bool on_gpu = is_on_gpu(addr);
    if (on_gpu && !settings()->gpudirect) {
        errno = EFAULT;
        return NULL;
    }
    Region *region = calloc(1, sizeof *region);
    if (!region)
        return NULL;
    region->access = access;
    region->on_gpu = on_gpu;
    pthread_rwlock_wrlock(&regions.lock);
    uint32_t key = ++regions.last_key;
    region->verbs = (struct ibv_mr){pd->context, pd, addr, length, key, key, key};
    LIST_INSERT_HEAD(&regions.all, region, link);
    pthread_rwlock_unlock(&regions.lock);
    return &region->verbs;
}

EXPORT int ibv_dereg_mr(struct ibv_mr *mr)
{
    Region *region = (Region *)mr;
    pthread_rwlock_wrlock(&regions.lock);
    LIST_REMOVE(region, link);
    pthread_rwlock_unlock(&regions.lock);
    free(region);
    return 0;
}

/* Call with the lock held. */
static const Region *find_region(const struct ibv_pd *pd, Span span)
{
    const Region *region = LIST_FIRST(&regions.all);
    while (region && region->verbs.rkey != span.key)
        region = LIST_NEXT(region, link);
    if (!region || region->verbs.pd != pd)
        return NULL;
    uint64_t offset = span.address - (uintptr_t)region->verbs.addr;
    return offset <= region->verbs.length && span.length <= region->verbs.length - offset ? region
                                                                                          : NULL;
}

bool memory_permits(const struct ibv_pd *pd, Span span, unsigned access)
{
    if (span.length == 0)
        return true;
    pthread_rwlock_rdlock(&regions.lock);
    const Region *region = find_region(pd, span);
    bool permitted = region && (region->access & access) == access;
    pthread_rwlock_unlock(&regions.lock);
    return permitted;
}

/* NCCL polls a flag after its data, so words must land whole and in order, unlike memcpy's. */
static void write_in_order(void *destination, const char *from, size_t length)
{
    char *to = destination;
    size_t done = 0;
    while (done < length) {
        if ((uintptr_t)(to + done) % sizeof(uint64_t) || length - done < sizeof(uint64_t)) {
            __atomic_store_n(to + done, from[done], __ATOMIC_RELEASE);
            done++;
            continue;
        }
        uint64_t word = 0;
        memcpy(&word, from + done, sizeof word);
        __atomic_store_n((uint64_t *)(to + done), word, __ATOMIC_RELEASE);
        done += sizeof word;
    }
}

/*
 * The driver gives a plain copy of under 32 KiB to the GPU's compute engine, where it waits while
 * every other rank's kernel has its turn: 27 ms with 12 ranks. A tree with LL128 makes thousands of
 * those, one after the other. A copy of two rows goes to a copy engine, which does not wait.
 */
static bool copy_on_gpu(void *to, const void *from, size_t length, const Bounce *bounce)
{
    size_t rows = length % 2 ? 1 : 2;
    size_t width = length / rows;
    return cudaSetDevice(bounce->gpu) == cudaSuccess &&
           cudaMemcpy2DAsync(to, width, from, width, width, rows, cudaMemcpyDefault,
                             bounce->stream) == cudaSuccess &&
           cudaStreamSynchronize(bounce->stream) == cudaSuccess;
}

bool memory_copy(const struct ibv_pd *pd, Span span, Bounce *bounce, Direction direction)
{
    char *memory = (char *)(uintptr_t)span.address; // NOLINT(performance-no-int-to-ptr)
    char *to = direction == TO_MEMORY ? memory : bounce->bytes;
    const char *from = direction == TO_MEMORY ? bounce->bytes : memory;
    pthread_rwlock_rdlock(&regions.lock);
    const Region *region = find_region(pd, span);
    bool copied = region != NULL;
    if (region && region->on_gpu)
        copied = copy_on_gpu(to, from, span.length, bounce);
    else if (region)
        write_in_order(to, from, span.length);
    pthread_rwlock_unlock(&regions.lock);
    return copied;
}
