/* What the twin answers in the driver's and NVML's place. */
#include "same.h"

#include "../../preload/twin/abi.h"

#include <cuda.h>
#include <nvml.h>

SAME_VALUE(ABI_CU_SUCCESS, CUDA_SUCCESS);
SAME_VALUE(ABI_CU_ERROR_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE);
SAME_VALUE(ABI_CU_ERROR_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
SAME_VALUE(ABI_CU_ERROR_NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED);
SAME_VALUE(ABI_CU_ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(ABI_CU_ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_VALUE(ABI_CU_ATTRIBUTE_MULTICAST, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED);
SAME_VALUE(ABI_CU_GRANULARITY_RECOMMENDED, CU_MULTICAST_GRANULARITY_RECOMMENDED);
SAME_VALUE(ABI_CU_HANDLE_IS_FILE, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
SAME_VALUE(ABI_CU_FUNCTION_LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
SAME_VALUE(ABI_CU_LIMIT_STACK, CU_LIMIT_STACK_SIZE);
SAME_VALUE(ABI_NVML_ERROR_NOT_SUPPORTED, NVML_ERROR_NOT_SUPPORTED);
SAME_VALUE(ABI_NVML_ERROR_NOT_FOUND, NVML_ERROR_NOT_FOUND);
SAME_VALUE(ABI_NVML_P2P_OK, NVML_P2P_STATUS_OK);
SAME_VALUE(ABI_NVML_P2P_NOT_SUPPORTED, NVML_P2P_STATUS_NOT_SUPPORTED);
SAME_SIZE(uint64_t, CUmemGenericAllocationHandle);
SAME_SIZE(uint64_t, CUdeviceptr);
SAME_SIZE(LaunchConfig, CUlaunchConfig);
SAME_VALUE(offsetof(LaunchConfig, threads), offsetof(CUlaunchConfig, blockDimX));
SAME_VALUE(offsetof(LaunchConfig, shared_bytes), offsetof(CUlaunchConfig, sharedMemBytes));
SAME_VALUE(offsetof(LaunchConfig, stream), offsetof(CUlaunchConfig, hStream));

/* The places of the arguments that it reads. */
HAS_SIGNATURE(cuLaunchKernelEx, CUresult(const CUlaunchConfig *, CUfunction, void **, void **));
HAS_SIGNATURE(cuMemMap, CUresult(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle,
                                 unsigned long long));
HAS_SIGNATURE(cuMemExportToShareableHandle,
              CUresult(void *, CUmemGenericAllocationHandle, CUmemAllocationHandleType,
                       unsigned long long));
HAS_SIGNATURE(cuMemImportFromShareableHandle,
              CUresult(CUmemGenericAllocationHandle *, void *, CUmemAllocationHandleType));
HAS_SIGNATURE(cuMulticastGetGranularity,
              CUresult(size_t *, const CUmulticastObjectProp *, CUmulticastGranularity_flags));
HAS_SIGNATURE(nvmlDeviceGetP2PStatus, nvmlReturn_t(nvmlDevice_t, nvmlDevice_t,
                                                   nvmlGpuP2PCapsIndex_t, nvmlGpuP2PStatus_t *));
