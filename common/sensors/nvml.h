/* NVML's per-process GPU memory. NVML is optional: without it every figure here is UNKNOWN. */
#pragma once

#include "model/gpu.h"
#include "model/sample.h"

#include <stdbool.h>
#include <stddef.h>

/* nvmlProcessInfo_t, as the _v2 and _v3 functions fill it. */
typedef struct {
    unsigned pid;
    unsigned long long used_bytes;
    unsigned gpu_instance, compute_instance;
} NvmlProcess;

/* nvmlMemory_t */
typedef struct {
    unsigned long long total_bytes, free_bytes, used_bytes;
} NvmlMemory;

#define NVML_MAX_PROCESSES 256

typedef struct {
    unsigned count;
    NvmlProcess entries[NVML_MAX_PROCESSES];
} ProcessList;

typedef struct {
    int (*DriverVersion)(char *version, unsigned size);
    int (*DeviceByUuid)(const char *uuid, void **device);
    int (*ComputeProcesses)(void *device, unsigned *count, NvmlProcess *processes);
    int (*MemoryInfo)(void *device, NvmlMemory *memory);
    void *device;
    ProcessList earlier; /* those that were there before our context, so cannot be us */
    int64_t pid;         /* ours, as NVML shows it */
} Nvml;

typedef struct {
    void *(*allocate)(size_t bytes);
    bool (*release)(void *memory);
} DeviceAllocator;

/* Call this first. */
void nvml_load(Nvml *nvml);

bool nvml_driver_version(const Nvml *nvml, char *version, unsigned size);

/* Call this before the context exists. */
void nvml_open_gpu(Nvml *nvml, const Gpu *gpu);

/*
 * Finds this process in NVML's list by watching which entry follows an allocation. Its PID cannot
 * tell: in a container NVML shows the host's, and ours may be another process's there. Workers of
 * different lanes allocate different sizes, so they need not take turns.
 */
void nvml_find_self(Nvml *nvml, DeviceAllocator allocator, int lane);

/* This process's figure alone. */
int64_t nvml_process_bytes(const Nvml *nvml);

/* Sets `nvml_device_bytes`, `process_bytes` and `gpu_processes`. */
void nvml_sample(const Nvml *nvml, Sample *sample);
