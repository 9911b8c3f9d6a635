#include "benchmarks.h"

const Benchmark *const benchmarks[] = {
    &comm_sweep_benchmark,
    &footprint_benchmark,
    &graph_sweep_benchmark,
    &ib_hca_sweep_benchmark,
    &leak_benchmark,
    &nvshmem_benchmark,
    NULL,
};
