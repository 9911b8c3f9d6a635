/* The stand-in driver library's modules and launches. Its one kernel counts its runs. */
#include "standin.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

int cuModuleLoadData(void **module, const void *image);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuLaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z,
                   unsigned shared_bytes, cudaStream_t stream, void **arguments, void **extra);

int cuCtxCreate_v2(void **context, unsigned flags, int device);

/* For driver_call(). The recorder takes each for a version of that function. */
#define INNER(function)                                                                            \
    int function##_inner(uint64_t a, uint64_t b, uint64_t c, uint64_t d, DriverWork *work);        \
    int function##_inner(uint64_t a, uint64_t b, uint64_t c, uint64_t d, DriverWork *work)         \
    {                                                                                              \
        return work((uint64_t[]){a, b, c, d});                                                     \
    }

INNER(cuGraphExecDestroy)
INNER(cuGraphUpload)
INNER(cuLaunchKernelEx)
INNER(cuLibraryGetModule)
INNER(cuMemAlloc)
INNER(cuMemCreate)
INNER(cuMemFree)
INNER(cuMemHostAlloc)
INNER(cuMemMap)
INNER(cuMemRelease)
INNER(cuMemUnmap)
INNER(cuStreamCreate)
INNER(cuStreamDestroy)

#define MODULE_BYTES (2 * MIB)
#define PRINTF_BYTES (20 * MIB)

int cuCtxCreate_v2(void **context, unsigned flags, int device)
{
    *context = driver_has_printf();
    *driver_has_printf() = false;
    return flags || device < 0 ? cudaErrorInvalidValue : cudaSuccess;
}

int cuModuleLoadData(void **module, const void *image)
{
    bool pays = strstr(image, "vprintf") && !*driver_has_printf();
    *driver_has_printf() |= pays;
    return strstr(image, ".entry run")
               ? driver_allocate(NULL, module, MODULE_BYTES + pays * PRINTF_BYTES)
               : cudaErrorInvalidPtx;
}

int cuModuleGetFunction(void **function, void *module, const char *name)
{
    *function = module;
    return strcmp(name, "run") == 0 ? cudaSuccess : cudaErrorSymbolNotFound;
}

static void count(void *data)
{
    void *counter = *(void **)data;
    int runs = 0;
    cudaMemcpyAsync(&runs, counter, sizeof runs, cudaMemcpyDefault, NULL);
    runs += !*standin_fault("kernel");
    cudaMemcpyAsync(counter, &runs, sizeof runs, cudaMemcpyDefault, NULL);
}

int cuLaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z,
                   unsigned shared_bytes, cudaStream_t stream, void **arguments, void **extra)
{
    if (!function || extra || shared_bytes ||
        blocks_x * blocks_y * blocks_z * threads_x * threads_y * threads_z != 1)
        return cudaErrorInvalidValue;
    stream_add(stream, (Work){count, arguments[0], sizeof(void *), true});
    return cudaSuccess;
}
