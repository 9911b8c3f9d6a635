/* Jobs that are within their rights, and that a recorder could hang or miss. */
#include "job_driver.h"

#include "sensors/nccl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int ncclCommInitRank(void **comm, int ranks, UniqueId id, int rank);
int ncclCommDestroy(void *comm);

static void leave(int signal)
{
    (void)signal;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): jobs do */
}

/* The signal comes while the recorder asks NVML about the allocation. */
static int exit_in_handler(void)
{
    void *memory = NULL;
    cuDevicePrimaryCtxRetain(&memory, 0);
    signal(SIGUSR1, leave);
    setenv("STANDIN_NVML", "signals", 1);
    static cudaStream_t stream;
    cuStreamCreate(&stream, 0);
    return 1;
}

static volatile sig_atomic_t interrupts_writes;

/* It takes the place of glibc's for the recorder too. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
ssize_t write(int fd, const void *bytes, size_t count)
{
    if (interrupts_writes && gettid() == getpid()) {
        interrupts_writes = false;
        raise(SIGUSR1);
    }
    pthread_testcancel();
    return syscall(SYS_write, fd, bytes, count);
}

static void *buffers[2];

static void *release(void *buffer)
{
    cuMemFree_v2(buffer);
    return NULL;
}

/* As NCCL's destroy has its proxy thread do. */
static void release_buffers(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, release, buffers[0]);
    pthread_join(thread, NULL);
    release(buffers[1]);
}

/* The signal comes while the recorder writes of the new communicator. */
static int exit_with_destructors(void)
{
    void *handle = NULL;
    cuDevicePrimaryCtxRetain(&handle, 0);
    cuMemAlloc_v2(&buffers[0], 2 * MIB);
    cuMemAlloc_v2(&buffers[1], 2 * MIB);
    atexit(release_buffers);
    signal(SIGUSR1, leave);
    interrupts_writes = true;
    ncclCommInitRank(&handle, 1, (UniqueId){"alone"}, 0);
    return 1;
}

static void *load(void *path)
{
    return dlopen(path, RTLD_NOW);
}

/* The library's constructor makes its own first call while ours is under way. */
static int race_a_constructor(char *path)
{
    pthread_t thread;
    void *result = NULL;
    setenv("STANDIN_EAGER", "1", 1);
    pthread_create(&thread, NULL, load, path);
    while (access("constructing", F_OK) != 0)
        usleep(1000);
    int failure = cuDevicePrimaryCtxRetain(&result, 0);
    pthread_join(thread, &result);
    return failure || !result;
}

static void *allocate_while_cancelled(void *memory)
{
    pthread_cancel(pthread_self());
    cuMemAlloc_v2(memory, 2 * MIB);
    return NULL;
}

/* The thread's first point of cancellation is the recorder's write(). */
static int cancel_a_thread(void)
{
    pthread_t thread;
    void *handle = NULL;
    cuDevicePrimaryCtxRetain(&handle, 0);
    pthread_create(&thread, NULL, allocate_while_cancelled, &buffers[0]);
    pthread_join(thread, NULL);
    return cuMemAlloc_v2(&buffers[1], 2 * MIB);
}

/* As std::shared_ptr does with its deleter. */
static int call_by_address(void)
{
    int (*volatile destroy)(void *comm) = ncclCommDestroy;
    void *handle = NULL;
    return cuDevicePrimaryCtxRetain(&handle, 0) ||
           ncclCommInitRank(&handle, 1, (UniqueId){"alone"}, 0) || destroy(handle);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "constructor") == 0)
        return race_a_constructor(argv[2]);
    if (argc == 2 && strcmp(argv[1], "cancel") == 0)
        return cancel_a_thread();
    if (argc == 2 && strcmp(argv[1], "destructors") == 0)
        return exit_with_destructors();
    return argc == 2 && strcmp(argv[1], "handler") == 0 ? exit_in_handler() : call_by_address();
}
