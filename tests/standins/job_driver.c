#include "job_driver.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define FIRST_HANDLE 100
#define MOST_CREATED 64
#define POOL_STEP_BYTES (32 * MIB)

static struct {
    pthread_mutex_t lock;
    char *granule; /* into which small allocations are packed */
    int packed, packed_live;
    struct {
        void *memory;
        uint64_t address;
        int users;
    } created[MOST_CREATED];
    void *pool;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* An allocation ends the captures of its thread, unless that is in relaxed mode. */
static _Thread_local int capture_mode, captures;
static _Thread_local bool is_spoilt;

int cuDevicePrimaryCtxReset_v2(int device)
{
    return device ? cudaErrorInvalidDevice : cudaDeviceReset();
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &state;
    return cudaSetDevice(device);
}

/* One beside the primary context. It is current while it lasts, and holds one allocation. */
static struct {
    void *own, *allocated;
} second;

int cuCtxCreate_v3(void **context)
{
    *context = &second;
    return driver_allocate(NULL, &second.own, 200 * MIB);
}

int cuCtxDestroy_v2(void *context)
{
    cudaFree(second.allocated);
    cudaFree(second.own);
    second.own = second.allocated = NULL;
    return context == &second ? cudaSuccess : cudaErrorDeviceUninitialized;
}

int cuCtxGetCurrent(void **context)
{
    *context = second.own ? (void *)&second : &state;
    return cudaSuccess;
}

int cuCtxGetDevice(int *device)
{
    return driver_has_context() ? cudaGetDevice(device) : cudaErrorDeviceUninitialized;
}

int cuCtxPushCurrent_v2(void *context)
{
    return context == &state || context == &second ? cudaSuccess : cudaErrorDeviceUninitialized;
}

int cuCtxPopCurrent_v2(void **context)
{
    *context = &state;
    return cudaSuccess;
}

int cuDeviceGetName(char *name, int size, int device)
{
    struct cudaDeviceProp properties;
    int result = cudaGetDeviceProperties(&properties, device);
    snprintf(name, size, "%s", properties.name);
    return result;
}

int cuDeviceGetUuid_v2(char *uuid, int device)
{
    struct cudaDeviceProp properties;
    int result = cudaGetDeviceProperties(&properties, device);
    memcpy(uuid, properties.uuid.bytes, sizeof properties.uuid.bytes);
    return result;
}

int cuMemAlloc_v2(void **memory, size_t bytes)
{
    pthread_mutex_lock(&state.lock);
    is_spoilt |= captures && capture_mode != cudaStreamCaptureModeRelaxed;
    bool is_small = bytes <= KIB;
    int result = is_small && state.granule ? cudaSuccess : cudaMalloc(memory, bytes);
    if (is_small && result == cudaSuccess) {
        state.granule = state.granule ? state.granule : *memory;
        *memory = state.granule + KIB * state.packed++;
        state.packed_live++;
    }
    second.allocated = second.own ? *memory : NULL;
    pthread_mutex_unlock(&state.lock);
    return result;
}

int cuMemAllocManaged(void **memory, size_t bytes, unsigned flags)
{
    return cudaMallocManaged(memory, bytes, flags);
}

int cuMemFree_v2(void *memory)
{
    pthread_mutex_lock(&state.lock);
    if (state.granule && (uintptr_t)memory - (uintptr_t)state.granule < GRANULE_BYTES) {
        memory = --state.packed_live ? NULL : state.granule;
        state.granule = memory ? NULL : state.granule;
    }
    int result = cudaFree(memory);
    pthread_mutex_unlock(&state.lock);
    return result;
}

int cuMemHostAlloc(void **memory, size_t bytes, unsigned flags)
{
    return cudaHostAlloc(memory, bytes, flags);
}

int cuMemHostRegister_v2(const void *memory, size_t bytes, unsigned flags)
{
    return memory && bytes && !flags ? cudaSuccess : cudaErrorInvalidValue;
}

int cuMemHostUnregister(const void *memory)
{
    return memory ? cudaSuccess : cudaErrorInvalidValue;
}

int cuMemCreate(uint64_t *handle, size_t bytes, const void *properties, uint64_t flags)
{
    int at = 0;
    while (state.created[at].users)
        at++;
    int result =
        properties && !flags ? cudaMalloc(&state.created[at].memory, bytes) : cudaErrorInvalidValue;
    state.created[at].users = result == cudaSuccess;
    *handle = FIRST_HANDLE + at;
    return result;
}

int cuMemRetainAllocationHandle(uint64_t *handle, uint64_t address)
{
    int at = 0;
    while (!state.created[at].users || address - state.created[at].address >= GRANULE_BYTES)
        at++;
    state.created[at].users++;
    *handle = FIRST_HANDLE + at;
    return cudaSuccess;
}

/* However often it is opened, it has one address. */
int cuIpcOpenMemHandle_v2(void **memory)
{
    *memory = &second;
    return cudaSuccess;
}

int cuIpcCloseMemHandle(const void *memory)
{
    return memory == &second ? cudaSuccess : cudaErrorInvalidValue;
}

bool created_map(uint64_t address, uint64_t handle)
{
    if (handle - FIRST_HANDLE >= MOST_CREATED)
        return false;
    state.created[handle - FIRST_HANDLE].address = address;
    return state.created[handle - FIRST_HANDLE].users++ > 0;
}

bool created_release(uint64_t handle)
{
    if (handle - FIRST_HANDLE >= MOST_CREATED)
        return false;
    return --state.created[handle - FIRST_HANDLE].users ||
           cudaFree(state.created[handle - FIRST_HANDLE].memory) == cudaSuccess;
}

bool created_unmap(uint64_t address)
{
    int at = 0;
    while (at < MOST_CREATED && !(state.created[at].users && state.created[at].address == address))
        at++;
    return created_release(FIRST_HANDLE + at);
}

int cuDeviceGetMemPool(void **pool, int device)
{
    *pool = &state.pool + device;
    return cudaSuccess;
}

/* The pool reserves one step, whatever is asked of it. */
int cuMemAllocAsync(void **memory, size_t bytes, cudaStream_t stream)
{
    int result = !stream || bytes > POOL_STEP_BYTES ? cudaErrorMemoryAllocation
                 : state.pool                       ? cudaSuccess
                                                    : cudaMalloc(&state.pool, POOL_STEP_BYTES);
    *memory = state.pool;
    return result;
}

typedef struct {
    void *memory;
    bool is_on_gpu;
} Pool;

int cuMemPoolCreate(void **pool, const MemoryProperties *properties)
{
    Pool *made = *pool = calloc(1, sizeof(Pool));
    made->is_on_gpu = properties->location.type == cudaMemLocationTypeDevice;
    return cudaSuccess;
}

int cuMemAllocFromPoolAsync(void **memory, size_t bytes, void *pool, cudaStream_t stream)
{
    Pool *own = pool;
    if (!stream || bytes > POOL_STEP_BYTES || own->memory)
        return cudaErrorMemoryAllocation;
    int result = own->is_on_gpu ? cudaMalloc(&own->memory, POOL_STEP_BYTES)
                                : cudaHostAlloc(&own->memory, POOL_STEP_BYTES, 0);
    *memory = own->memory;
    return result;
}

int cuMemPoolTrimTo(void *pool, size_t bytes)
{
    int result = bytes ? cudaErrorInvalidValue : cudaFree(*(void **)pool);
    state.pool = NULL;
    return result;
}

int cuMemPoolGetAttribute(void *pool, int attribute, uint64_t *value)
{
    *value = *(void **)pool ? POOL_STEP_BYTES : 0;
    return attribute == cudaMemPoolAttrReservedMemCurrent ? cudaSuccess : cudaErrorInvalidValue;
}

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    int before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return cudaSuccess;
}

int cuStreamCreate(cudaStream_t *stream, unsigned flags)
{
    int64_t bytes = standin_number("STANDIN_STREAM_MIB", 0) * MIB;
    if (bytes)
        driver_allocate(NULL, &(void *){NULL}, bytes);
    return cudaStreamCreateWithFlags(stream, flags);
}

int cuStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    return cudaStreamIsCapturing(stream, status);
}

int cuStreamBeginCapture_v2(cudaStream_t stream, int mode)
{
    captures++;
    return cudaStreamBeginCapture(stream, mode);
}

int cuStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    captures--;
    int result = cudaStreamEndCapture(stream, graph);
    result = is_spoilt ? cudaErrorStreamCaptureInvalidated : result;
    is_spoilt = false;
    return result;
}

int cuGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph, uint64_t flags)
{
    int result = cudaGraphInstantiateWithFlags(executable, graph, flags);
    return result ? result : (int)cudaGraphUpload(*executable, NULL);
}

int cuGraphCreate(cudaGraph_t *graph, unsigned flags)
{
    return flags ? cudaErrorInvalidValue : cuGraphClone(graph, NULL);
}

int cuGraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
    *clone = graph_add_child(NULL, graph);
    return cudaSuccess;
}

int cuGraphAddChildGraphNode(void **node, cudaGraph_t graph, const void *after, size_t count,
                             cudaGraph_t child)
{
    *node = graph_add_child(graph, child);
    return after || count ? cudaErrorInvalidValue : cudaSuccess;
}

int cuGraphAddNode_v2(void **node, cudaGraph_t graph, const void *after, const void *edges,
                      size_t count, const GraphNode *parameters)
{
    return edges ? cudaErrorInvalidValue
                 : cuGraphAddChildGraphNode(node, graph, after, count, parameters->child);
}

int cuGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return cudaGraphLaunch(executable, stream);
}

int cuGraphDestroy(cudaGraph_t graph)
{
    return cudaGraphDestroy(graph);
}

int cuGraphExecDestroy(cudaGraphExec_t executable)
{
    return cudaGraphExecDestroy(executable);
}
