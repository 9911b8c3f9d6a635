/*
 * A job that links the driver and NCCL, and binds them as it loads. Its threads allocate at once
 * and keep 2 MiB each, and it forks before and after it has a context.
 */
#include "job_driver.h"

#include "sensors/constants.h"
#include "sensors/nccl.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 8

int ncclGetUniqueId(UniqueId *id);
int ncclCommInitRank(void **comm, int ranks, UniqueId id, int rank);
int ncclAllReduce(const void *send, void *receive, size_t count, int type, int op, void *comm,
                  cudaStream_t stream);

static void check(int result)
{
    if (result)
        abort();
}

static void *churn(void *kept)
{
    for (int i = 0; i < 200; i++) {
        check(cuMemAlloc_v2(kept, GRANULE_BYTES));
        check(cuMemFree_v2(*(void **)kept));
    }
    check(cuMemAlloc_v2(kept, GRANULE_BYTES));
    return NULL;
}

static void allocate_in_child(size_t bytes)
{
    void *memory = NULL;
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(cuDevicePrimaryCtxRetain(&memory, 0) || cuMemAlloc_v2(&memory, bytes));
    check(waitpid(child, &status, 0) != child || status);
}

int main(void)
{
    void *handle = NULL;
    static cudaStream_t stream; /* it lasts as long as the job */
    UniqueId id = {0};
    pthread_t threads[THREADS];
    void *kept[THREADS];
    allocate_in_child(10 * MIB);
    check(cuDevicePrimaryCtxRetain(&handle, 0) || cuStreamCreate(&stream, 0));
    allocate_in_child(20 * MIB);
    for (int i = 0; i < THREADS; i++)
        check(pthread_create(&threads[i], NULL, churn, &kept[i]));
    for (int i = 0; i < THREADS; i++)
        check(pthread_join(threads[i], NULL));
    check(ncclGetUniqueId(&id) || ncclCommInitRank(&handle, 1, id, 0));
    for (int i = 0; i < 100; i++)
        check(ncclAllReduce(kept[0], kept[1], 256, ABI_NCCL_FLOAT32, ABI_NCCL_MAX, handle, stream));
    return 0;
}
