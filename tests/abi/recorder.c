/* The driver's numbers and arguments that the recorder reads. */
#include "same.h"

#include "../../preload/recorder/abi.h"

#include <cuda.h>
#include <nccl.h>

SAME_VALUE(ABI_CU_LOCATION_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE);
SAME_VALUE(ABI_CU_POOL_RESERVED_BYTES, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
SAME_VALUE(ABI_CU_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME_VALUE(ABI_CU_NODE_IS_GRAPH, CU_GRAPH_NODE_TYPE_GRAPH);
SAME_VALUE(ABI_CU_CHILD_IS_MOVED, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE);
SAME_VALUE(offsetof(MemoryProperties, location.id), offsetof(CUmemAllocationProp, location.id));
SAME_VALUE(offsetof(MemoryProperties, location.id), offsetof(CUmemPoolProps, location.id));
SAME_VALUE(offsetof(GraphNode, child), offsetof(CUgraphNodeParams, graph.graph));
SAME_VALUE(offsetof(GraphNode, ownership), offsetof(CUgraphNodeParams, graph.ownership));
SAME_VALUE(offsetof(CallConfig, min_ctas), offsetof(ncclCollConfig_t, minCTAs));
SAME_VALUE(offsetof(CallConfig, algorithms), offsetof(ncclCollConfig_t, algSelection));
SAME_VALUE(offsetof(CallConfig, cta_policy), offsetof(ncclCollConfig_t, CTAPolicy));

HAS_SIGNATURE(cuCtxGetCurrent, CUresult(CUcontext *));
HAS_SIGNATURE(cuCtxDestroy, CUresult(CUcontext));
HAS_SIGNATURE(cuCtxGetLimit, CUresult(size_t *, CUlimit));
HAS_SIGNATURE(cuDeviceGetName, CUresult(char *, int, CUdevice));
HAS_SIGNATURE(cuMemHostAlloc, CUresult(void **, size_t, unsigned));
HAS_SIGNATURE(cuMemAllocHost, CUresult(void **, size_t));
HAS_SIGNATURE(cuMemAllocPitch, CUresult(CUdeviceptr *, size_t *, size_t, size_t, unsigned));
HAS_SIGNATURE(cuMemAllocAsync, CUresult(CUdeviceptr *, size_t, CUstream));
HAS_SIGNATURE(cuMemAllocFromPoolAsync, CUresult(CUdeviceptr *, size_t, CUmemoryPool, CUstream));
HAS_SIGNATURE(cuMemRetainAllocationHandle, CUresult(CUmemGenericAllocationHandle *, void *));
HAS_SIGNATURE(cuMemPoolGetAttribute, CUresult(CUmemoryPool, CUmemPool_attribute, void *));
HAS_SIGNATURE(cuDevicePrimaryCtxRetain, CUresult(CUcontext *, CUdevice));
HAS_SIGNATURE(cuStreamEndCapture, CUresult(CUstream, CUgraph *));
HAS_SIGNATURE(cuFuncGetAttribute, CUresult(int *, CUfunction_attribute, CUfunction));
HAS_SIGNATURE(cuKernelGetFunction, CUresult(CUfunction *, CUkernel));
HAS_SIGNATURE(cuGraphAddChildGraphNode,
              CUresult(CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUgraph));
HAS_SIGNATURE(ncclCommGrow, ncclResult_t(ncclComm_t, int, const ncclUniqueId *, int, ncclComm_t *,
                                         ncclConfig_t *));
HAS_SIGNATURE(ncclAllReduceConfig,
              ncclResult_t(const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t,
                           cudaStream_t, const ncclCollConfig_t *));
