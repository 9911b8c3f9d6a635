/* Small whole numbers as elements of each of NCCL's data types. */
#pragma once

#include "model/op.h"

#include <stddef.h>

typedef struct {
    int nccl_code;
    unsigned size;
    bool is_narrow; /* a float that holds whole numbers exactly only up to 256 */
} TypeInfo;

extern const TypeInfo types[TYPES];

/* The element's bytes, in the low end. Integers wrap round, as NCCL's sums of them do. */
uint64_t element_bits(DataType type, uint64_t value);
