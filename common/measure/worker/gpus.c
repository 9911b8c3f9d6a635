/* The GPUs that this process can see. */
#include "measure/worker/worker.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool explain_no_gpu(Worker *worker, cudaError_t result, int driver)
{
    if (driver == 0)
        return worker_fail(worker, STATUS_FAILED, "no NVIDIA driver is loaded");
    if (result == cudaErrorInsufficientDriver)
        return worker_fail(worker, STATUS_FAILED,
                           "the NVIDIA driver supports CUDA %d.%d, which is too old for this build "
                           "(CUDA %d); update it, or build with an older toolkit",
                           driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (result != cudaErrorNoDevice && result != cudaSuccess)
        return worker_check_cuda(worker, "cudaGetDeviceCount", result);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible)
        return worker_fail(worker, STATUS_FAILED,
                           "no GPU is visible (CUDA_VISIBLE_DEVICES is '%s')", visible);
    return worker_fail(worker, STATUS_FAILED, "no GPU is visible");
}

static bool describe(Worker *worker, int device, Gpu *gpu)
{
    struct cudaDeviceProp properties;
    if (!CUDA(worker, cudaGetDeviceProperties, &properties, device) ||
        !CUDA(worker, cudaDeviceGetPCIBusId, gpu->bus_id, sizeof gpu->bus_id, device))
        return false;
    for (char *c = gpu->bus_id; *c; c++)
        *c = (char)tolower(*c);
    snprintf(gpu->name, sizeof gpu->name, "%.*s", (int)sizeof gpu->name - 1, properties.name);
    gpu->total_bytes = (int64_t)properties.totalGlobalMem;
    gpu->sm = properties.major * 10 + properties.minor;
    gpu->threads = properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor;
    gpu_set_uuid(gpu, properties.uuid.bytes);
    return true;
}

bool gpus_list(Worker *worker)
{
    GpuList *list = &worker->reply.gpus;
    int driver = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t result = cudaGetDeviceCount(&list->count);
    if (result != cudaSuccess || list->count == 0)
        return explain_no_gpu(worker, result, driver);
    if (list->count > MAX_VISIBLE_GPUS)
        return worker_fail(worker, STATUS_FAILED,
                           "%d GPUs are visible; set CUDA_VISIBLE_DEVICES to at most %d",
                           list->count, MAX_VISIBLE_GPUS);

    if (!nvml_driver_version(&worker->nvml, list->driver, sizeof list->driver))
        snprintf(list->driver, sizeof list->driver, "cuda%d.%d", driver / 1000, driver % 1000 / 10);
    for (int device = 0; device < list->count; device++) {
        if (!describe(worker, device, &list->gpus[device]))
            return false;
    }
    return true;
}

bool gpus_find_own(Worker *worker, int *device)
{
    int count = 0;
    Gpu gpu;
    if (!CUDA(worker, cudaGetDeviceCount, &count))
        return false;
    for (*device = 0; *device < count; ++*device) {
        if (!describe(worker, *device, &gpu))
            return false;
        if (strcmp(gpu.uuid, worker->request.gpu.uuid) == 0)
            return true;
    }
    return worker_fail(worker, STATUS_FAILED,
                       "this rank's GPU, %s, is not visible with this case's settings",
                       worker->request.gpu.uuid);
}
