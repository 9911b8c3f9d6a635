/* Compiled once per program. BENCHMARK points to its benchmark, or is NULL for bench_matrix. */
#include "benchmarks.h"
#include "conclusion.h"
#include "measure/supervisor/supervisor.h"

int main(int argc G_GNUC_UNUSED, char **argv)
{
    return supervisor_main(&(Program){.benchmark = BENCHMARK, .benchmarks = benchmarks}, conclude,
                           argv);
}
