/* Small numbers as elements of each of NCCL's data types. */
#pragma once

#include "model/op.h"

#include <stddef.h>

typedef struct {
    int nccl_code;
    unsigned size;
    int fraction_bits, bias; /* of a float; else 0 */
} TypeInfo;

extern const TypeInfo types[TYPES];

/* The bytes of `value` / `divisor`, in the low end. Integers wrap round, as NCCL's sums do. */
uint64_t element_bits(DataType type, uint64_t value, uint64_t divisor);
