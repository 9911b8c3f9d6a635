/*
 * The part of the stand-in driver that a twin sits on. It says in the log what reaches it. Its own
 * multicast works as a real GPU's alone does: not at all.
 */
#include "twin_driver.h"
#include "job_driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define STACK_RESERVATION_BYTES (30 * MIB)
#define REAL_HANDLE 1

static int reached(const char *function, bool is_valid)
{
    printf("stand-in driver: %s\n", function);
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    (void)flags;
    bool is_v2 = strcmp(name, __func__) == 0 && version >= 12000;
    *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), is_v2 ? "cuGetProcAddress_v2" : name);
    return *function ? cudaSuccess : cudaErrorSymbolNotFound;
}

int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *status)
{
    *status = 0;
    return cuGetProcAddress(name, function, version, flags);
}

int cuDeviceGetPCIBusId(char *bus_id, int size, int device)
{
    return cudaDeviceGetPCIBusId(bus_id, size, device);
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    (void)device;
    enum { MAJOR = 75, MINOR };
    *value = attribute == MULTICAST_ATTRIBUTE || attribute == MINOR ? 0
             : attribute == MAJOR                                   ? 9
                                                                    : attribute;
    return cudaSuccess;
}

int cuMulticastGetGranularity(size_t *bytes, const void *properties, int kind)
{
    *bytes = 0;
    return reached(__func__, properties && kind < 0);
}

int cuMulticastCreate(uint64_t *handle, const void *properties)
{
    *handle = 0;
    return reached(__func__, !properties);
}

int cuMulticastBindMem(uint64_t handle)
{
    return reached(__func__, !handle);
}

int cuMemExportToShareableHandle(void *shareable, uint64_t handle, int type, uint64_t flags)
{
    *(int *)shareable = memfd_create("real", MFD_CLOEXEC);
    return reached(__func__, handle == REAL_HANDLE && type == 1 && !flags);
}

int cuMemImportFromShareableHandle(uint64_t *handle, void *shareable, int type)
{
    *handle = REAL_HANDLE + (uintptr_t)shareable / MIB; /* a descriptor is under that */
    return reached(__func__, shareable && type == 1);
}

/* Real memory is at this one address. */
int cuMemMap(uint64_t address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags)
{
    if (created_map(address, handle))
        return cudaSuccess;
    return reached(__func__,
                   address == REAL_ADDRESS && bytes && !offset && handle == REAL_HANDLE && !flags);
}

int cuMemSetAccess(uint64_t address, size_t bytes, const void *access, size_t count)
{
    return reached(__func__, address == REAL_ADDRESS && bytes && access && count);
}

int cuMemUnmap(uint64_t address, size_t bytes)
{
    return created_unmap(address) ? cudaSuccess
                                  : reached(__func__, address == REAL_ADDRESS && bytes);
}

int cuMemRelease(uint64_t handle)
{
    return created_release(handle) ? cudaSuccess : reached(__func__, handle == REAL_HANDLE);
}

int cuFuncGetAttribute(int *value, int attribute, void *function)
{
    *value = *(const int *)function;
    return attribute == 3 ? cudaSuccess : cudaErrorInvalidValue;
}

int cuCtxGetLimit(size_t *value, int limit)
{
    return cudaDeviceGetLimit(value, limit);
}

static int reserve_stack(size_t bytes)
{
    size_t limit = 0;
    void *memory = NULL;
    cudaDeviceGetLimit(&limit, cudaLimitStackSize);
    driver_set_stack(bytes > limit ? bytes : limit);
    return bytes > limit ? driver_allocate(NULL, &memory, STACK_RESERVATION_BYTES) : cudaSuccess;
}

int cuCtxSetLimit(int limit, size_t value)
{
    return limit == cudaLimitStackSize ? reserve_stack(value) : cudaErrorInvalidValue;
}

static void do_nothing(void *data)
{
    (void)data;
}

/* A function on the device comes from a module, and so is the twin's own. */
int cuLaunchKernelEx(const LaunchConfig *config, void *function, void **arguments, void **extra)
{
    struct cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, function);
    if (attributes.type != cudaMemoryTypeDevice)
        return cuLaunchCooperativeKernel(config->stream, function, extra ? *extra : *arguments);
    stream_add(config->stream, (Work){do_nothing, &(char){0}, 1, false});
    const Work *seen = *arguments;
    return reached("idle kernel", !seen->function && !extra && !config->shared_bytes);
}

int cuLaunchCooperativeKernel(cudaStream_t stream, void *function, const Work *work)
{
    reached("cuLaunchKernel", true);
    stream_add(stream, *work);
    return reserve_stack(*(const int *)function);
}
