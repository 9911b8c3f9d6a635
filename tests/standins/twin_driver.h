/* What the stand-in NCCL asks of the stand-in driver and NVML when its topology file has GPUs. */
#pragma once

#include "standin.h"

#include "preload/twin/abi.h"

#include <cuda_runtime_api.h>

#define MULTICAST_ATTRIBUTE 132
#define REAL_ADDRESS 0x10000000

int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags);
int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                        int *status);
int cuDeviceGetPCIBusId(char *bus_id, int size, int device);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuMulticastGetGranularity(size_t *bytes, const void *properties, int kind);
int cuMulticastCreate(uint64_t *handle, const void *properties);
int cuMulticastBindMem(uint64_t handle);
int cuMemExportToShareableHandle(void *shareable, uint64_t handle, int type, uint64_t flags);
int cuMemImportFromShareableHandle(uint64_t *handle, void *shareable, int type);
int cuMemMap(uint64_t address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags);
int cuMemSetAccess(uint64_t address, size_t bytes, const void *access, size_t count);
int cuMemUnmap(uint64_t address, size_t bytes);
int cuMemRelease(uint64_t handle);
int cuCtxGetLimit(size_t *value, int limit);
int cuCtxSetLimit(int limit, size_t value);

/* A function of NCCL's is the int that is its stack, and its one argument is a Work. */
int cuFuncGetAttribute(int *value, int attribute, void *function);
int cuLaunchKernelEx(const LaunchConfig *config, void *function, void **arguments, void **extra);
int cuLaunchCooperativeKernel(cudaStream_t stream, void *function, const Work *work);

int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex(unsigned index, void **device);
int nvmlDeviceGetHandleByPciBusId(const char *bus_id, void **device);
int nvmlDeviceGetIndex(void *device, unsigned *index);
int nvmlDeviceGetCudaComputeCapability(void *device, int *major, int *minor);
int nvmlDeviceGetP2PStatus(void *device, void *peer, int kind, int *status);
int nvmlDeviceGetNvLinkState(void *device);
