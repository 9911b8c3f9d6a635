#include "benchmarks.h"

#define ADDRESS_OF(name) &name##_benchmark,
const Benchmark *const benchmarks[] = {BENCHMARK_TABLE(ADDRESS_OF) NULL};
