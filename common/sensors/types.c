#include "sensors/types.h"

#include "sensors/constants.h"

const TypeInfo types[TYPES] = {
    [TYPE_INT8] = {ABI_NCCL_INT8, 1, 0, 0},
    [TYPE_UINT8] = {ABI_NCCL_UINT8, 1, 0, 0},
    [TYPE_INT32] = {ABI_NCCL_INT32, 4, 0, 0},
    [TYPE_UINT32] = {ABI_NCCL_UINT32, 4, 0, 0},
    [TYPE_INT64] = {ABI_NCCL_INT64, 8, 0, 0},
    [TYPE_UINT64] = {ABI_NCCL_UINT64, 8, 0, 0},
    [TYPE_FLOAT8_E4M3] = {ABI_NCCL_FLOAT8_E4M3, 1, 3, 7},
    [TYPE_FLOAT8_E5M2] = {ABI_NCCL_FLOAT8_E5M2, 1, 2, 15},
    [TYPE_FLOAT16] = {ABI_NCCL_FLOAT16, 2, 10, 15},
    [TYPE_BFLOAT16] = {ABI_NCCL_BFLOAT16, 2, 7, 127},
    [TYPE_FLOAT32] = {ABI_NCCL_FLOAT32, 4, 23, 127},
    [TYPE_FLOAT64] = {ABI_NCCL_FLOAT64, 8, 52, 1023},
};
