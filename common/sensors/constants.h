/*
 * The numbers of NVIDIA's interfaces that we pass or read. tests/abi holds each against NVIDIA's
 * own header, and the prefix lets one file include both.
 */
#pragma once

#include <limits.h>

#define ABI_NCCL_CONFIG_MAGIC 0xcafebeef
#define ABI_NCCL_CONFIG_VERSION 23207 /* the release whose fields NcclConfig has */
#define ABI_NCCL_CONFIG_UNSET INT_MIN

enum { ABI_NCCL_NO_COLOR = -1, ABI_NCCL_SUSPEND_MEMORY = 1, ABI_NCCL_WINDOW_SYMMETRIC = 1 };

enum { ABI_NCCL_SHRINK_DEFAULT = 0 };

/* ncclDataType_t */
enum {
    ABI_NCCL_INT8,
    ABI_NCCL_UINT8,
    ABI_NCCL_INT32,
    ABI_NCCL_UINT32,
    ABI_NCCL_INT64,
    ABI_NCCL_UINT64,
    ABI_NCCL_FLOAT16,
    ABI_NCCL_FLOAT32,
    ABI_NCCL_FLOAT64,
    ABI_NCCL_BFLOAT16,
    ABI_NCCL_FLOAT8_E4M3,
    ABI_NCCL_FLOAT8_E5M2,
};

/* ncclRedOp_t */
enum { ABI_NCCL_SUM, ABI_NCCL_PROD, ABI_NCCL_MAX, ABI_NCCL_MIN, ABI_NCCL_AVG };

#define ABI_NVML_SUCCESS 0
#define ABI_NVML_NOT_AVAILABLE ULLONG_MAX

enum { ABI_CU_SUCCESS = 0, ABI_CU_ERROR_OUT_OF_MEMORY = 2 };

enum { ABI_CU_LOCATION_DEVICE = 1, ABI_CU_LIMIT_STACK = 0 };

/* How the text of a kernel starts, for any GPU that NCCL supports. */
#define PTX_HEADER ".version 6.0\n.target sm_50\n.address_size 64\n"
