/* Every benchmark. Each is one file here, listed in benchmarks.c and meson.build. */
#pragma once

#include "base/quantity.h"
#include "sweep/cases/case.h"

extern const Benchmark footprint_benchmark;
extern const Benchmark comm_sweep_benchmark;
extern const Benchmark graph_sweep_benchmark;
extern const Benchmark ib_hca_sweep_benchmark;
extern const Benchmark leak_benchmark;
extern const Benchmark nvshmem_benchmark;

/* NULL-terminated. */
extern const Benchmark *const benchmarks[];

/* The fields of a Param that is the size of a message: from one float up. */
#define MESSAGE_SIZE .kind = PARAM_SIZE, .min = 4, .max = 16 * GIB
