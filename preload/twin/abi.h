/* The driver's and NVML's numbers that the twin needs. tests/abi holds them to the headers. */
#pragma once

#include "sensors/constants.h"

enum {
    ABI_CU_ERROR_INVALID_VALUE = 1,
    ABI_CU_ERROR_NOT_SUPPORTED = 801,
    ABI_CU_ATTRIBUTE_MAJOR = 75,
    ABI_CU_ATTRIBUTE_MINOR = 76,
    ABI_CU_ATTRIBUTE_MULTICAST = 132,
    ABI_CU_GRANULARITY_RECOMMENDED = 1,
    ABI_CU_HANDLE_IS_FILE = 1,
    ABI_CU_FUNCTION_LOCAL_BYTES = 3,
    ABI_CU_PROC_ADDRESS_V2_SINCE = 12000,
};

/* CUlaunchConfig */
typedef struct {
    unsigned blocks[3], threads[3];
    unsigned shared_bytes;
    void *stream;
    void *attributes;
    unsigned attribute_count;
} LaunchConfig;

enum {
    ABI_NVML_ERROR_NOT_SUPPORTED = 3,
    ABI_NVML_ERROR_NOT_FOUND = 6,
    ABI_NVML_P2P_OK = 0,
    ABI_NVML_P2P_NOT_SUPPORTED = 5,
};
