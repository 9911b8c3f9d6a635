/* Compiled once per benchmark, with BENCHMARK naming it. */
#include "benchmarks.h"
#include "run/supervisor.h"

int main(int argc G_GNUC_UNUSED, char **argv)
{
    return supervisor_main(&BENCHMARK, argv);
}
