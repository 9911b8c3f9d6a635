/* NCCL's data types. */
#pragma once

#include "model/op.h"

typedef struct {
    int nccl_code;
    unsigned size;
    int fraction_bits, bias; /* of a float; else 0 */
} TypeInfo;

extern const TypeInfo types[TYPES];
