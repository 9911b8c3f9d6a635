/* NCCL's data types. */
#pragma once

#include "model/op.h"
#include "sensors/constants.h"

typedef struct {
    int nccl_code;
    unsigned size;
    int fraction_bits, bias; /* of a float; else 0 */
} TypeInfo;

#define TYPE_INFO(constant, name, ...) {__VA_ARGS__},
static const TypeInfo types[TYPES] = {TYPE_TABLE(TYPE_INFO)};
