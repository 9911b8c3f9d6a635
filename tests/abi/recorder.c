/* The driver's numbers and arguments that the recorder reads. */
#include "same.h"

#include "../../tools/preload/recorder/abi.h"

#include <cuda.h>

SAME_VALUE(ABI_CU_POOL_RESERVED_BYTES, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
SAME_VALUE(ABI_CU_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME_VALUE(ABI_CU_LOCATION_ID_OFFSET, offsetof(CUmemAllocationProp, location.id));

HAS_SIGNATURE(cuMemAllocPitch, CUresult(CUdeviceptr *, size_t *, size_t, size_t, unsigned));
HAS_SIGNATURE(cuMemAllocAsync, CUresult(CUdeviceptr *, size_t, CUstream));
HAS_SIGNATURE(cuMemAllocFromPoolAsync, CUresult(CUdeviceptr *, size_t, CUmemoryPool, CUstream));
HAS_SIGNATURE(cuMemRetainAllocationHandle, CUresult(CUmemGenericAllocationHandle *, void *));
HAS_SIGNATURE(cuMemPoolGetAttribute, CUresult(CUmemoryPool, CUmemPool_attribute, void *));
HAS_SIGNATURE(cuDevicePrimaryCtxRetain, CUresult(CUcontext *, CUdevice));
HAS_SIGNATURE(cuStreamEndCapture, CUresult(CUstream, CUgraph *));
HAS_SIGNATURE(cuFuncGetAttribute, CUresult(int *, CUfunction_attribute, CUfunction));
HAS_SIGNATURE(cuKernelGetFunction, CUresult(CUfunction *, CUkernel));
