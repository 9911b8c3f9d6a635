#include "measure/worker/element.h"

#include "sensors/constants.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied from the low end");

const TypeInfo types[TYPES] = {
    [TYPE_INT8] = {ABI_NCCL_INT8, 1, false},       [TYPE_UINT8] = {ABI_NCCL_UINT8, 1, false},
    [TYPE_INT32] = {ABI_NCCL_INT32, 4, false},     [TYPE_UINT32] = {ABI_NCCL_UINT32, 4, false},
    [TYPE_INT64] = {ABI_NCCL_INT64, 8, false},     [TYPE_UINT64] = {ABI_NCCL_UINT64, 8, false},
    [TYPE_FLOAT16] = {ABI_NCCL_FLOAT16, 2, true},  [TYPE_FLOAT32] = {ABI_NCCL_FLOAT32, 4, false},
    [TYPE_FLOAT64] = {ABI_NCCL_FLOAT64, 8, false}, [TYPE_BFLOAT16] = {ABI_NCCL_BFLOAT16, 2, true},
};

uint64_t element_bits(DataType type, uint64_t value)
{
    float single = (float)value;
    double twice = (double)value;
    uint64_t bits = 0;
    memcpy(&bits, &single, sizeof single);
    switch (type) {
    case TYPE_FLOAT32:
        return bits;
    case TYPE_BFLOAT16:
        return bits >> 16;
    case TYPE_FLOAT16:
        /* It has 13 bits less of fraction, and an exponent whose bias is 112 less. */
        return value ? (bits >> 13) - (112 << 10) : 0;
    case TYPE_FLOAT64:
        memcpy(&bits, &twice, sizeof twice);
        return bits;
    default:
        return value;
    }
}
