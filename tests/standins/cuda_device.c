/* The stand-in CUDA runtime's devices and memory. The host cannot touch device memory directly. */
#include "standin.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CONTEXT_BYTES (300 * MIB)
#define MAX_GPUS 16
#define MAX_ALLOCATIONS 8192

/* `address` faults when touched; the contents are in the `size` bytes that follow it. */
typedef struct {
    char *address;
    size_t size;
    const char *freed_by;
} Allocation;

static struct {
    pthread_mutex_t lock;
    int device;
    bool has_context;
    void *managed;
    size_t migrated_size, stack_bytes;
    Allocation allocations[MAX_ALLOCATIONS];
} runtime = {.lock = PTHREAD_MUTEX_INITIALIZER, .stack_bytes = 1000};

/* Fills `gpus` with the machine's numbers of the visible ones. */
static int visible_gpus(int *gpus)
{
    int present = (int)standin_number("STANDIN_GPUS", 1);
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    int count = 0;
    for (; !list && count < present; count++)
        gpus[count] = count;
    for (char *end = NULL; list && *list; list = *end ? end + 1 : end) {
        int gpu = (int)strtol(list, &end, 10);
        if (gpu >= 0 && gpu < present)
            gpus[count++] = gpu;
    }
    return count;
}

static int gpu_of(int device)
{
    int gpus[MAX_GPUS] = {0};
    visible_gpus(gpus);
    return gpus[device];
}

static void uuid_of(int device, char uuid[16])
{
    memset(uuid, 0x5a, 16);
    uuid[0] = (char)gpu_of(device);
    uuid[1] = (char)standin_number("STANDIN_NODE", 0);
}

static int64_t used_bytes(void)
{
    char uuid[16];
    uuid_of(runtime.device, uuid);
    return books_used(uuid);
}

static cudaError_t charge(int64_t bytes)
{
    char uuid[16];
    uuid_of(runtime.device, uuid);
    if (bytes > 0 && used_bytes() + bytes > books_total())
        return cudaErrorMemoryAllocation;
    books_charge(uuid, bytes, 0);
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = (int)standin_number("STANDIN_DRIVER", CUDART_VERSION);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    int gpus[MAX_GPUS];
    if (standin_number("STANDIN_DRIVER", CUDART_VERSION) < CUDART_VERSION)
        return cudaErrorInsufficientDriver;
    *count = visible_gpus(gpus);
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    memset(prop, 0, sizeof *prop);
    snprintf(prop->name, sizeof prop->name, "%s", standin_text("STANDIN_GPU_NAME", "Stand-in GPU"));
    uuid_of(device, prop->uuid.bytes);
    prop->major = 9;
    prop->multiProcessorCount = 31; /* for the stack's cost in twin_driver.c */
    prop->maxThreadsPerMultiProcessor = 2048;
    prop->totalGlobalMem = books_total();
    return cudaSuccess;
}

/* The same buses as in tests/machines. */
cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    snprintf(pciBusId, len, "0000:%XA:00.0",
             standin_number("STANDIN_MIG", 0) ? 1 : gpu_of(device) + 1);
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    *device = runtime.device;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    if (*standin_fault("cudaSetDevice"))
        return cudaErrorDevicesUnavailable;
    pthread_mutex_lock(&runtime.lock);
    runtime.device = device;
    cudaError_t result = runtime.has_context ? cudaSuccess : charge(CONTEXT_BYTES);
    runtime.has_context = true;
    pthread_mutex_unlock(&runtime.lock);
    return result;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *total = books_total();
    *free = books_total() - used_bytes();
    return *standin_fault("cudaMemGetInfo") ? cudaErrorUnknown : cudaSuccess;
}

void driver_set_stack(size_t bytes)
{
    runtime.stack_bytes = bytes;
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    *pValue = runtime.stack_bytes;
    return limit == cudaLimitStackSize ? cudaSuccess : cudaErrorInvalidValue;
}

/* The allocation that holds `address`, or a free slot for NULL. */
static Allocation *find(const void *address)
{
    for (Allocation *each = runtime.allocations; each < runtime.allocations + MAX_ALLOCATIONS;
         each++) {
        if (address ? (uintptr_t)address - (uintptr_t)each->address < each->size : !each->address)
            return each;
    }
    return NULL;
}

static cudaError_t allocate(void **devPtr, size_t size)
{
    size = (size + GRANULE_BYTES - 1) / GRANULE_BYTES * GRANULE_BYTES;
    Allocation *slot = find(NULL);
    if (!slot || charge((int64_t)size) != cudaSuccess)
        return cudaErrorMemoryAllocation;
    char *wider = mmap(NULL, 2 * size + GRANULE_BYTES, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    size_t slack = -(uintptr_t)wider % GRANULE_BYTES;
    char *address = wider + slack;
    if (wider == MAP_FAILED || mprotect(address + size, size, PROT_READ | PROT_WRITE) != 0)
        abort();
    munmap(wider, slack);
    munmap(address + 2 * size, GRANULE_BYTES - slack);
    *slot = (Allocation){address, size, NULL};
    *devPtr = address;
    return cudaSuccess;
}

static void *as_pointer(uint64_t argument)
{
    void *pointer = NULL;
    memcpy(&pointer, &argument, sizeof pointer);
    return pointer;
}

static int allocate_as_asked(const uint64_t *arguments)
{
    return allocate(as_pointer(arguments[0]), arguments[1]);
}

int driver_allocate(const char *function, void **memory, size_t size)
{
    const int on_device[] = {1, 0, 1, runtime.device};
    static const char *const opposites[][2] = {{"cuMemAlloc", "cuMemFree"},
                                               {"cuMemCreate", "cuMemRelease"},
                                               {"cuGraphUpload", "cuGraphExecDestroy"}};
    const uint64_t arguments[4] = {(uintptr_t)memory, size, (uintptr_t)on_device};
    int result = driver_call(function, arguments, allocate_as_asked);
    for (size_t i = 0; function && !result && i < sizeof opposites / sizeof *opposites; i++) {
        if (strcmp(function, opposites[i][0]) == 0)
            find(*memory)->freed_by = opposites[i][1];
    }
    return result;
}

bool driver_has_context(void)
{
    return runtime.has_context;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return driver_allocate(driver_in_worker("cuMemAlloc"), devPtr, size);
}

/* There is one managed allocation at a time. It takes GPU memory once the GPU has touched it. */
cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    *devPtr = runtime.managed = malloc(size);
    return flags == cudaMemAttachGlobal ? cudaSuccess : cudaErrorInvalidValue;
}

static void migrate(size_t size)
{
    char uuid[16];
    uuid_of(runtime.device, uuid);
    books_charge(uuid, 0, (int64_t)size - (int64_t)runtime.migrated_size);
    runtime.migrated_size = size;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    (void)stream;
    if (devPtr != runtime.managed || ((char *)devPtr)[count - 1] != 1)
        return cudaErrorInvalidValue; /* the host should have touched it first */
    memset(devPtr, value, count);
    migrate(count);
    return cudaSuccess;
}

static int release(const uint64_t *arguments)
{
    Allocation *allocation = find(as_pointer(arguments[0]));
    munmap(allocation->address, 2 * allocation->size);
    charge(-(int64_t)allocation->size);
    *allocation = (Allocation){0};
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    if (!devPtr)
        return cudaSuccess;
    if (devPtr == runtime.managed) {
        free(devPtr);
        migrate(0);
        return cudaSuccess;
    }
    Allocation *allocation = find(devPtr);
    if (!allocation)
        return cudaErrorInvalidValue;
    return driver_call(allocation->freed_by, (uint64_t[4]){(uintptr_t)devPtr}, release);
}

static int pin(const uint64_t *arguments)
{
    void **memory = as_pointer(arguments[0]);
    *memory = mmap(NULL, arguments[1], PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return *memory == MAP_FAILED ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    return driver_call(driver_in_worker("cuMemHostAlloc"),
                       (uint64_t[4]){(uintptr_t)pHost, size, flags}, pin);
}

cudaError_t cudaDeviceReset(void)
{
    for (int i = 0; i < MAX_ALLOCATIONS; i++)
        cudaFree(runtime.allocations[i].address);
    runtime.has_context = false;
    return charge(-CONTEXT_BYTES);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    attributes->type = ptr && find(ptr) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    return cudaSuccess;
}

static char *contents(const void *address)
{
    const Allocation *allocation = find(address);
    return (char *)address + (allocation ? allocation->size : 0);
}

/* A small one to the device waits for its turn on a GPU that is shared. `turn` never comes. */
cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    (void)kind;
    if (stream && count < 32 * KIB && find(dst) && *standin_fault("turn"))
        return cudaErrorTimeout;
    memcpy(contents(dst), contents(src), count);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    if (dpitch != width || spitch != width)
        return cudaErrorInvalidPitchValue;
    return cudaMemcpyAsync(dst, src, width * height, kind, height == 1 ? stream : NULL);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorMemoryAllocation ? "out of memory" : "stand-in CUDA error";
}
