#include "measure/worker/element.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied from the low end");

const TypeInfo types[TYPES] = {
    [TYPE_INT8] = {0, 1, false},    [TYPE_UINT8] = {1, 1, false},   [TYPE_INT32] = {2, 4, false},
    [TYPE_UINT32] = {3, 4, false},  [TYPE_INT64] = {4, 8, false},   [TYPE_UINT64] = {5, 8, false},
    [TYPE_FLOAT16] = {6, 2, true},  [TYPE_FLOAT32] = {7, 4, false}, [TYPE_FLOAT64] = {8, 8, false},
    [TYPE_BFLOAT16] = {9, 2, true},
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
