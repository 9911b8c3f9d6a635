/* Every benchmark. Each is a file in bench/, which meson.build lists in BENCHMARK_TABLE. */
#pragma once

#include "base/quantity.h"
#include "config.h"
#include "model/job_params.h"
#include "sweep/cases/case.h"

#define DECLARE_BENCHMARK(name) extern const Benchmark name##_benchmark;
BENCHMARK_TABLE(DECLARE_BENCHMARK)

/* NULL-terminated. */
extern const Benchmark *const benchmarks[];

/* Appends the table of each benchmark or workload among the CaseResults, after an empty line. */
void benchmarks_write_tables(const GPtrArray *cases, GString *out);

/* The fields of a Param that is the size of a message: from one float up. */
#define MESSAGE_SIZE .kind = PARAM_SIZE, .min = 4, .max = 16 * GIB

/* Those of the number of communicators, but for its default. */
#define COMMS_PARAM                                                                                \
    .name = "comms", .kind = PARAM_COUNT, .min = 1, .max = 4096,                                   \
    .help = "Communicators alive at once"

/*
 * traffic.c. The calls that a benchmark makes on a new communicator. NCCL connects each algorithm
 * at its first use, so these decide what the communicator costs.
 */
bool traffic_is_mixed(const Case *item);

/* Appends all-reduces of 4 bytes, `bytes` and `large_bytes`, an all-gather and a reduce-scatter. */
void traffic_add_mix(Plan *plan, int comm, int index, int64_t bytes, int64_t large_bytes);

/* The large message of a mix. */
int64_t traffic_large_bytes(int64_t bytes);
