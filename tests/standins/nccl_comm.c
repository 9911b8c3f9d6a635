/*
 * The stand-in NCCL's communicators. The first costs 50 MiB for good, and each 6 per channel (2 for
 * a split that shares). Its board counts as pinned host memory.
 */
#include "nccl.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

const char nccl_banner[] = "NCCL version stand-in+cuda" CUDA_FLAVOUR;

int ncclGetVersion(int *code)
{
    *code = VERSION_CODE;
    return NCCL_SUCCESS;
}

const char *ncclGetErrorString(int result)
{
    return result == NCCL_CUDA_ERROR ? "unhandled cuda error (run with NCCL_DEBUG=INFO for details)"
                                     : "stand-in NCCL error";
}

int ncclCudaCalloc(NcclComm *comm, const char *driver_function, int64_t bytes)
{
    void *memory = NULL;
    if (driver_allocate(driver_function, &memory, bytes) != cudaSuccess) {
        LOG("WARN", "Cuda failure 'out of memory'");
        return NCCL_CUDA_ERROR;
    }
    if (comm)
        comm->owned[comm->owned_count++] = memory;
    return NCCL_SUCCESS;
}

static void leak_on_host(void)
{
    static void *volatile heap;
    void *pinned = NULL;
    heap = malloc(64 * MIB);
    memset(heap, 1, 64 * MIB);
    cudaHostAlloc(&pinned, 32 * MIB, 0);
    for (int i = 0; i < 20; i++)
        open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static sem_t has_begun;

/* It is still in its call, with the memory taken, when the other thread's call ends. */
static int allocate_slowly(const uint64_t *arguments)
{
    void **memory = NULL;
    memcpy(&memory, arguments, sizeof memory);
    int result = driver_allocate(NULL, memory, arguments[1]);
    sem_post(&has_begun);
    usleep(50000);
    return result;
}

static void *overlap(void *memory)
{
    driver_call("cuMemAlloc", (uint64_t[4]){(uintptr_t)memory, 64 * MIB}, allocate_slowly);
    return NULL;
}

static pthread_t overlapping;

static int make_stream(const uint64_t *arguments)
{
    static void *theirs, *own;
    pthread_create(&overlapping, NULL, overlap, &theirs);
    sem_wait(&has_begun);
    return driver_allocate(NULL, &own, arguments[0]);
}

static void overlap_calls(void)
{
    sem_init(&has_begun, 0, 0);
    driver_call("cuStreamCreate", (uint64_t[4]){6 * MIB}, make_stream);
    pthread_join(overlapping, NULL);
}

/* As the memory of a peer that has ended first does, until this rank has unmapped it. */
static void linger(void)
{
    void *memory = NULL;
    driver_allocate(NULL, &memory, 500 * MIB);
    usleep(700000);
    cudaFree(memory);
}

int nccl_fault(const char *function)
{
    const char *kind = standin_fault(function);
    books_stir();
    if (strcmp(kind, "oom") == 0)
        return ncclCudaCalloc(NULL, NULL, GIB * MIB);
    if (strcmp(kind, "leak") == 0)
        return ncclCudaCalloc(NULL, NULL, 10 * MIB);
    if (strcmp(kind, "fd-leak") == 0)
        open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (strcmp(kind, "linger") == 0)
        linger();
    if (strcmp(kind, "overlap") == 0)
        overlap_calls();
    if (strcmp(kind, "host-leak") == 0)
        leak_on_host();
    if (strcmp(kind, "plugin") == 0)
        LOG("INFO", "NCCL_BUFFSIZE set by environment to 8388608.");
    if (strcmp(kind, "plugin-env") == 0)
        setenv("NCCL_BUFFSIZE", "8388608", 0);
    if (strcmp(kind, "fail") != 0)
        return NCCL_SUCCESS;
    if (getenv("STANDIN_WARNING"))
        LOG("WARN", "%s", getenv("STANDIN_WARNING"));
    else
        LOG("WARN", "stand-in trouble, in \"%s\"", function);
    return NCCL_SYSTEM_ERROR;
}

void comm_meet(NcclComm *comm)
{
    comm->board->arrivals++;
    comm->meetings++;
    while (comm->board->arrivals < comm->meetings * comm->ranks)
        usleep(50);
}

int comm_started(NcclComm *comm)
{
    comm->polls_left = comm->non_blocking ? 3 : 0;
    return comm->non_blocking ? NCCL_IN_PROGRESS : NCCL_SUCCESS;
}

int ncclGetUniqueId(UniqueId *id)
{
    static int made;
    snprintf(id->bytes, sizeof id->bytes, "comm-%d-%ld-%d", getpid(), (long)time(NULL), made++);
    return nccl_fault("ncclGetUniqueId");
}

/* For tests to find in the log. */
static void describe_process(const Peer *self)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    LOG("INFO", "stand-in on GPU %d", self->uuid[0]);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &cpus))
            LOG("INFO", "stand-in may use CPU %d", cpu);
    }
    for (char **variable = environ; *variable; variable++)
        LOG("INFO", "stand-in has %.*s", (int)strcspn(*variable, "\n"), *variable);
}

static int join(NcclComm *comm)
{
    struct cudaDeviceProp properties;
    int device = 0;
    cudaGetDevice(&device);
    cudaGetDeviceProperties(&properties, device);
    Peer *self = &comm->board->peers[comm->rank];
    memcpy(self->uuid, properties.uuid.bytes, sizeof self->uuid);
    snprintf(self->host, sizeof self->host, "%s",
             standin_text("NCCL_HOSTID", standin_text("STANDIN_NODE", "0")));
    if (machine_is_described())
        machine_bus_id(self->bus_id, sizeof self->bus_id);
    describe_process(self);
    const char *dump_path = getenv("NCCL_TOPO_DUMP_FILE");
    FILE *dump = dump_path && comm->rank == 0 ? fopen(dump_path, "we") : NULL;
    if (dump) {
        fputs("<system><cpu numaid=\"0\">", dump);
        for (int rank = 0; rank < comm->ranks; rank++)
            fprintf(dump, "<pci busid=\"0000:%02x:00.0\"><gpu sm=\"90\" dev=\"%d\"/></pci>",
                    rank + 1, rank);
        fputs("</cpu></system>\n", dump);
        fclose(dump);
    }
    comm_meet(comm);

    bool may_share = VERSION_CODE >= 23003 && standin_number("NCCL_MULTI_RANK_GPU_ENABLE", 0);
    int local_ranks = 0;
    for (const Peer *peer = comm->board->peers; peer < comm->board->peers + comm->ranks; peer++) {
        local_ranks += strcmp(peer->host, self->host) == 0;
        if (peer != self && !may_share && memcmp(peer, self, sizeof *self) == 0) {
            LOG("WARN", "Duplicate GPU detected");
            return NCCL_INVALID_USAGE;
        }
    }
    int result = network_connect(comm, local_ranks < comm->ranks);
    return !result && machine_is_described() ? machine_connect(comm, local_ranks) : result;
}

/* Before 2.19 it loads through no public call, as a CUDA 11 runtime does. */
NAMED int ncclInitKernelsForDevice(void)
{
    int result = ncclCudaCalloc(NULL, VERSION_CODE < 21900 ? NULL : "cuLibraryGetModule", 50 * MIB);
    *driver_has_printf() = VERSION_CODE >= 22200;
    return result;
}

NAMED int initChannel(NcclComm *comm, int64_t bytes)
{
    return ncclCudaCalloc(comm, "cuMemCreate", bytes);
}

static int create(NcclComm **made, const char *id, int ranks, int rank, bool borrows)
{
    static bool loaded;
    NcclComm *comm = *made = calloc(1, sizeof *comm);
    snprintf(comm->id, sizeof comm->id, "%.99s", id);
    comm->rank = rank;
    comm->ranks = ranks;
    comm->connected = borrows;
    comm->board = standin_map(id, sizeof *comm->board);
    int result = join(comm);
    if (!result && !loaded)
        result = ncclInitKernelsForDevice();
    loaded = true;
    return result ? result : initChannel(comm, borrows ? 2 * MIB : 6 * MIB * comm->channels);
}

int ncclCommInitRank(NcclComm **comm, int ranks, UniqueId id, int rank)
{
    int result = nccl_fault("ncclCommInitRank");
    return result ? result : create(comm, id.bytes, ranks, rank, false);
}

int ncclCommInitRankConfig(NcclComm **comm, int ranks, UniqueId id, int rank, NcclConfig *config)
{
    if (config->magic != 0xcafebeef || config->blocking == INT_MIN || config->nvls_ctas != INT_MIN)
        return NCCL_INVALID_USAGE;
    LOG("INFO", "stand-in config %d %s", config->max_ctas,
        config->net_name ? config->net_name : "");
    int result = ncclCommInitRank(comm, ranks, id, rank);
    if (result)
        return result;
    (*comm)->shares = config->split_share == 1;
    (*comm)->non_blocking = !config->blocking;
    return comm_started(*comm);
}

#if VERSION_CODE >= 21800
int ncclCommSplit(NcclComm *parent, int color, int key, NcclComm **comm, NcclConfig *config)
{
    (void)config;
    int result = key == parent->rank ? nccl_fault("ncclCommSplit") : NCCL_INVALID_USAGE;
    if (result)
        return result;
    parent->board->colors[parent->rank] = color;
    comm_meet(parent);
    int rank = 0;
    int ranks = 0;
    for (int other = 0; other < parent->ranks; other++) {
        ranks += parent->board->colors[other] == color;
        rank += parent->board->colors[other] == color && other < parent->rank;
    }
    comm_meet(parent);
    char id[128];
    snprintf(id, sizeof id, "%s-%d-%d", parent->id, parent->splits++, color);
    *comm = NULL;
    result = color < 0 ? NCCL_SUCCESS : create(comm, id, ranks, rank, parent->shares);
    return result ? result : comm_started(parent);
}
#endif

#if VERSION_CODE >= 22700
/* NOLINTNEXTLINE(readability-non-const-parameter): NCCL declares it so. */
int ncclCommShrink(NcclComm *parent, int *leaving, int count, NcclComm **comm, NcclConfig *config,
                   int flags)
{
    (void)config;
    int rank = parent->rank;
    for (const int *other = leaving; other < leaving + count; other++) {
        if (*other == parent->rank)
            return NCCL_INVALID_USAGE;
        rank -= *other < parent->rank;
    }
    char id[128];
    snprintf(id, sizeof id, "%s-less-%d-%d", parent->id, parent->shrinks++, count ? *leaving : 0);
    return count && !flags ? create(comm, id, parent->ranks - count, rank, false)
                           : NCCL_INVALID_USAGE;
}
#endif

/* A function that no recorder knows, whose result takes two registers as an ncclTeam_t does. */
Team ncclFutureTeam(NcclComm *comm)
{
    return (Team){comm->ranks, comm->rank, 7};
}

int ncclCommCount(NcclComm *comm, int *ranks)
{
    *ranks = comm->ranks;
    return comm->polls_left ? NCCL_INVALID_USAGE : NCCL_SUCCESS;
}

int ncclCommUserRank(NcclComm *comm, int *rank)
{
    *rank = comm->rank + (*standin_fault("ncclCommUserRank") != 0);
    return NCCL_SUCCESS;
}

int ncclCommAbort(NcclComm *comm)
{
    int result = ncclCommDestroy(comm);
    return result ? result : nccl_fault("ncclCommAbort");
}

int ncclCommDestroy(NcclComm *comm)
{
    if (machine_disconnect(comm))
        return NCCL_CUDA_ERROR;
    for (int i = 0; i < comm->owned_count; i++)
        cudaFree(comm->owned[i]);
    munmap(comm->board, sizeof *comm->board);
    free(comm);
    return nccl_fault("ncclCommDestroy");
}

int ncclCommGetAsyncError(NcclComm *comm, int *result)
{
    *result = (int)standin_number("STANDIN_ASYNC_ERROR", NCCL_SUCCESS);
    if (*result)
        LOG("WARN", "stand-in proxy trouble");
    else if (comm->polls_left && --comm->polls_left)
        *result = NCCL_IN_PROGRESS;
    return NCCL_SUCCESS;
}
