/* Every benchmark. Each is a file in bench/, which meson.build lists in BENCHMARK_TABLE. */
#pragma once

#include "base/quantity.h"
#include "config.h"
#include "sweep/cases/case.h"

#define DECLARE_BENCHMARK(name) extern const Benchmark name##_benchmark;
BENCHMARK_TABLE(DECLARE_BENCHMARK)

/* NULL-terminated. */
extern const Benchmark *const benchmarks[];

/* Appends the table of each benchmark or workload among the CaseResults, after an empty line. */
void benchmarks_write_tables(const GPtrArray *cases, GString *out);

/* The fields of a Param that is the size of a message: from one float up. */
#define MESSAGE_SIZE .kind = PARAM_SIZE, .min = 4, .max = 16 * GIB
