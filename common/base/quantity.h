/* Units, and the value that stands for "not known". Shared with the worker, so free of GLib. */
#pragma once

#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Written as an empty field, never as 0. */
#define UNKNOWN INT64_MIN

/* The driver hands out GPU memory in multiples of this. */
#define GRANULE_BYTES (2 * MIB)

static inline int64_t known_difference(int64_t after, int64_t before)
{
    return after == UNKNOWN || before == UNKNOWN ? UNKNOWN : after - before;
}
