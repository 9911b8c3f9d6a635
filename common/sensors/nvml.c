#include "sensors/nvml.h"

#include "sensors/constants.h"
#include "sensors/symbols.h"

#include <stdio.h>

#define PROBE_TRIES 3

void nvml_load(Nvml *nvml)
{
    *nvml = (Nvml){.pid = UNKNOWN};
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    int (*init)(void) = NULL;
    if (!library || !symbol_bind(library, "nvmlInit_v2", &init) || init() != ABI_NVML_SUCCESS)
        return;
    symbol_bind(library, "nvmlSystemGetDriverVersion", &nvml->DriverVersion);
    symbol_bind(library, "nvmlDeviceGetHandleByUUID", &nvml->DeviceByUuid);
    symbol_bind(library, "nvmlDeviceGetMemoryInfo", &nvml->MemoryInfo);
    /* In drivers 535.43 to 535.86, an entry of _v3 is longer. */
    if (!symbol_bind(library, "nvmlDeviceGetComputeRunningProcesses_v2", &nvml->ComputeProcesses))
        symbol_bind(library, "nvmlDeviceGetComputeRunningProcesses_v3", &nvml->ComputeProcesses);
}

bool nvml_driver_version(const Nvml *nvml, char *version, unsigned size)
{
    return nvml->DriverVersion && nvml->DriverVersion(version, size) == ABI_NVML_SUCCESS;
}

static bool open_device(Nvml *nvml, const char *kind, const Gpu *gpu)
{
    char uuid[64];
    snprintf(uuid, sizeof uuid, "%s-%s", kind, gpu->uuid);
    return nvml->DeviceByUuid && nvml->DeviceByUuid(uuid, &nvml->device) == ABI_NVML_SUCCESS;
}

static bool list_processes(const Nvml *nvml, ProcessList *list)
{
    list->count = NVML_MAX_PROCESSES;
    return nvml->device && nvml->ComputeProcesses &&
           nvml->ComputeProcesses(nvml->device, &list->count, list->entries) == ABI_NVML_SUCCESS;
}

/* UNKNOWN unless exactly one entry has this PID, and a figure. */
static int64_t used_bytes(const ProcessList *list, int64_t pid)
{
    int64_t bytes = UNKNOWN;
    int matches = 0;
    for (unsigned i = 0; i < list->count; i++) {
        const NvmlProcess *entry = &list->entries[i];
        if (entry->pid != pid)
            continue;
        matches++;
        if (entry->used_bytes != ABI_NVML_NOT_AVAILABLE)
            bytes = (int64_t)entry->used_bytes;
    }
    return matches == 1 ? bytes : UNKNOWN;
}

/* The one entry that rose by the probe's size and fell again, or UNKNOWN. */
static int64_t probe(const Nvml *nvml, DeviceAllocator allocator, int64_t probe_bytes)
{
    ProcessList before;
    ProcessList during;
    ProcessList after;
    void *memory = NULL;
    if (!list_processes(nvml, &before) || !(memory = allocator.allocate(probe_bytes)))
        return UNKNOWN;
    bool listed = list_processes(nvml, &during);
    if (!allocator.release(memory) || !listed || !list_processes(nvml, &after))
        return UNKNOWN;

    int64_t found = UNKNOWN;
    for (unsigned i = 0; i < during.count; i++) {
        int64_t pid = during.entries[i].pid;
        int64_t peak = used_bytes(&during, pid);
        if (known_difference(peak, used_bytes(&before, pid)) != probe_bytes ||
            known_difference(peak, used_bytes(&after, pid)) != probe_bytes)
            continue;
        /* An MPS server's entry follows our memory, but also that of all its other clients. */
        if (found != UNKNOWN || used_bytes(&nvml->earlier, pid) != UNKNOWN)
            return UNKNOWN;
        found = pid;
    }
    return found;
}

void nvml_open_gpu(Nvml *nvml, const Gpu *gpu)
{
    if ((!open_device(nvml, "GPU", gpu) && !open_device(nvml, "MIG", gpu)) ||
        !list_processes(nvml, &nvml->earlier)) {
        nvml->device = NULL;
        nvml->earlier.count = 0;
    }
}

void nvml_find_self(Nvml *nvml, DeviceAllocator allocator, int lane)
{
    for (int try = 0; try < PROBE_TRIES && nvml->pid == UNKNOWN; try++)
        nvml->pid = probe(nvml, allocator, (3 + 2 * try + lane) * GRANULE_BYTES);
}

int64_t nvml_process_bytes(const Nvml *nvml)
{
    ProcessList list;
    return nvml->pid != UNKNOWN && list_processes(nvml, &list) ? used_bytes(&list, nvml->pid)
                                                               : UNKNOWN;
}

void nvml_sample(const Nvml *nvml, Sample *sample)
{
    ProcessList list;
    bool listed = nvml->pid != UNKNOWN && list_processes(nvml, &list);
    NvmlMemory memory;
    bool known = nvml->device && nvml->MemoryInfo &&
                 nvml->MemoryInfo(nvml->device, &memory) == ABI_NVML_SUCCESS;
    sample->nvml_device_bytes = known ? (int64_t)memory.used_bytes : UNKNOWN;
    sample->process_bytes = listed ? used_bytes(&list, nvml->pid) : UNKNOWN;
    sample->gpu_processes = listed ? (int64_t)list.count : UNKNOWN;
}
