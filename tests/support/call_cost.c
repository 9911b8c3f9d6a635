/*
 * Times empty all-reduces on a communicator of one rank, which are the shortest calls that NCCL
 * has. usage: call-cost LIBNCCL CALLS
 */
#include "sensors/constants.h"
#include "sensors/nccl.h"
#include "sensors/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

int main(int argc, char **argv)
{
    int (*get_id)(UniqueId *) = NULL;
    int (*init)(void **, int, UniqueId, int) = NULL;
    int (*all_reduce)(const void *, void *, size_t, int, int, void *, void *) = NULL;
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    UniqueId id = {0};
    void *comm = NULL;
    if (!library || !symbol_bind(library, "ncclGetUniqueId", &get_id) ||
        !symbol_bind(library, "ncclCommInitRank", &init) ||
        !symbol_bind(library, "ncclAllReduce", &all_reduce) || get_id(&id) || init(&comm, 1, id, 0))
        return EXIT_FAILURE;
    long calls = strtol(argv[2], NULL, 10);
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < calls; i++) {
        if (all_reduce(NULL, NULL, 0, ABI_NCCL_FLOAT32, ABI_NCCL_SUM, comm, NULL))
            return EXIT_FAILURE;
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double taken_ns =
        (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    printf("%.0f ns a call, %ld MiB resident\n", taken_ns / (double)calls, usage.ru_maxrss / 1024);
    return EXIT_SUCCESS;
}
