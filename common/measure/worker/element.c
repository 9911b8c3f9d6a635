#include "measure/worker/element.h"

#include "sensors/constants.h"

#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied from the low end");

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

uint64_t element_bits(DataType type, uint64_t value, uint64_t divisor)
{
    const TypeInfo *info = &types[type];
    if (!info->bias)
        return value / divisor;
    /* Scaled to the type's bias, a double has the type's exponent, and a longer fraction. */
    double scaled = ldexp((double)value / (double)divisor, info->bias - (DBL_MAX_EXP - 1));
    uint64_t bits = 0;
    memcpy(&bits, &scaled, sizeof bits);
    return bits >> (DBL_MANT_DIG - 1 - info->fraction_bits);
}
