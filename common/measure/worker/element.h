/* Small numbers as elements of each of NCCL's data types. */
#pragma once

#include "sensors/types.h"

#include <stddef.h>

/* The bytes of `value` / `divisor`, in the low end. Integers wrap round, as NCCL's sums do. */
uint64_t element_bits(DataType type, uint64_t value, uint64_t divisor);
