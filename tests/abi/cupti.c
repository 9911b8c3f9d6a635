/* CUPTI's callbacks, and the arguments of the driver's calls that they show. */
#include "same.h"

#include "sensors/constants.h"
#include "sensors/cupti.h"

#include <cuda.h>
#include <cupti.h>

SAME_VALUE(CUPTI_DRIVER_DOMAIN, CUPTI_CB_DOMAIN_DRIVER_API);
SAME_VALUE(CUPTI_RESOURCE_DOMAIN, CUPTI_CB_DOMAIN_RESOURCE);
SAME_VALUE(CUPTI_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_LOADED);

SAME_FIELD(CuptiCall, is_exit, CUpti_CallbackData, callbackSite);
SAME_FIELD(CuptiCall, function, CUpti_CallbackData, functionName);
SAME_FIELD(CuptiCall, arguments, CUpti_CallbackData, functionParams);
SAME_FIELD(CuptiCall, result, CUpti_CallbackData, functionReturnValue);

/* We take `is_exit` and each result for a truth value. */
SAME_VALUE(0, CUPTI_API_ENTER);
SAME_VALUE(0, CUPTI_SUCCESS);
SAME_VALUE(0, CUDA_SUCCESS);
SAME_SIZE(int, CUresult);
SAME_SIZE(int, CUptiResult);
SAME_SIZE(int, CUpti_CallbackDomain);
SAME_SIZE(void *, CUpti_SubscriberHandle);

HAS_SIGNATURE(CuptiCallback, void(void *, int, uint32_t, const void *));
HAS_SIGNATURE(*(CUpti_CallbackFunc)0, void(void *, CUpti_CallbackDomain, uint32_t, const void *));

#define ARGUMENT(function, position, name)                                                         \
    SAME_VALUE((position) * sizeof *MEMBER(CuptiCall, arguments),                                  \
               offsetof(function##_params, name));                                                 \
    SAME_SIZE(*MEMBER(CuptiCall, arguments), MEMBER(function##_params, name))

ARGUMENT(cuMemAlloc_v2, 0, dptr);
ARGUMENT(cuMemAlloc_v2, 1, bytesize);
ARGUMENT(cuMemAllocManaged, 0, dptr);
ARGUMENT(cuMemAllocManaged, 1, bytesize);
ARGUMENT(cuMemAllocAsync, 0, dptr);
ARGUMENT(cuMemAllocAsync, 1, bytesize);
ARGUMENT(cuMemAllocFromPoolAsync, 0, dptr);
ARGUMENT(cuMemAllocFromPoolAsync, 1, bytesize);
ARGUMENT(cuMemAllocHost_v2, 0, pp);
ARGUMENT(cuMemAllocHost_v2, 1, bytesize);
ARGUMENT(cuMemHostAlloc, 0, pp);
ARGUMENT(cuMemHostAlloc, 1, bytesize);
ARGUMENT(cuMemCreate, 0, handle);
ARGUMENT(cuMemCreate, 1, size);
ARGUMENT(cuMemCreate, 2, prop);
ARGUMENT(cuMemMap, 0, ptr);
ARGUMENT(cuMemMap, 3, handle);
ARGUMENT(cuMemSetAccess, 0, ptr);
ARGUMENT(cuMemFree_v2, 0, dptr);
ARGUMENT(cuMemFreeAsync, 0, dptr);
ARGUMENT(cuMemFreeHost, 0, p);
ARGUMENT(cuMemUnmap, 0, ptr);
ARGUMENT(cuMemRelease, 0, handle);

SAME_VALUE(ABI_CU_LOCATION_OFFSET, offsetof(CUmemAllocationProp, location.type));
SAME_VALUE(ABI_CU_LOCATION_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE);
SAME_SIZE(int, CUmemLocationType);
