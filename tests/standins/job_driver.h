/* The part of the stand-in driver that a recorded job calls. */
#pragma once

#include "standin.h"

#include "preload/recorder/abi.h"

#include <cuda_runtime_api.h>

int cuDevicePrimaryCtxRetain(void **context, int device);
int cuDevicePrimaryCtxReset_v2(int device);
int cuCtxCreate_v3(void **context);
int cuCtxDestroy_v2(void *context);
int cuCtxGetCurrent(void **context);
int cuCtxGetDevice(int *device);
int cuCtxPushCurrent_v2(void *context);
int cuCtxPopCurrent_v2(void **context);
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceGetUuid_v2(char *uuid, int device);
int cuMemAlloc_v2(void **memory, size_t bytes);
int cuMemAllocManaged(void **memory, size_t bytes, unsigned flags);
int cuMemFree_v2(void *memory);
int cuMemHostAlloc(void **memory, size_t bytes, unsigned flags);
int cuMemHostRegister_v2(const void *memory, size_t bytes, unsigned flags);
int cuMemHostUnregister(const void *memory);
int cuMemCreate(uint64_t *handle, size_t bytes, const void *properties, uint64_t flags);
int cuMemRetainAllocationHandle(uint64_t *handle, uint64_t address);
int cuIpcOpenMemHandle_v2(void **memory);
int cuIpcCloseMemHandle(const void *memory);
int cuDeviceGetMemPool(void **pool, int device);
int cuMemAllocAsync(void **memory, size_t bytes, cudaStream_t stream);
int cuMemPoolCreate(void **pool, const MemoryProperties *properties);
int cuMemAllocFromPoolAsync(void **memory, size_t bytes, void *pool, cudaStream_t stream);
int cuMemPoolTrimTo(void *pool, size_t bytes);
int cuMemPoolGetAttribute(void *pool, int attribute, uint64_t *value);
int cuThreadExchangeStreamCaptureMode(int *mode);
int cuStreamCreate(cudaStream_t *stream, unsigned flags);
int cuStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status);
int cuStreamBeginCapture_v2(cudaStream_t stream, int mode);
int cuStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
int cuGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph, uint64_t flags);
int cuGraphCreate(cudaGraph_t *graph, unsigned flags);
int cuGraphClone(cudaGraph_t *clone, cudaGraph_t graph);
int cuGraphAddChildGraphNode(void **node, cudaGraph_t graph, const void *after, size_t count,
                             cudaGraph_t child);
int cuGraphAddNode_v2(void **node, cudaGraph_t graph, const void *after, const void *edges,
                      size_t count, const GraphNode *parameters);
int cuGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
int cuGraphDestroy(cudaGraph_t graph);
int cuGraphExecDestroy(cudaGraphExec_t executable);

/* What cuMemCreate() made lasts until it is released and unmapped. False for any other memory. */
bool created_map(uint64_t address, uint64_t handle);
bool created_unmap(uint64_t address);
bool created_release(uint64_t handle);
