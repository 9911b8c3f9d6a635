/*
 * The stand-in NCCL on a node whose topology file has GPUs. Like the real one, it gets the driver's
 * functions from cuGetProcAddress and NVML's from dlsym(). P2P costs 24 MiB a communicator, and
 * NVLS a 16th of the multicast granularity. STANDIN_ASTRAY makes it do what the node does not
 * imply.
 */
#include "nccl.h"
#include "twin_driver.h"

#include "sensors/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MULTICAST_ADDRESS 0x20000000
#define NOT_SUPPORTED 3
#define P2P_BYTES (24 * MIB)

static const char *topology(void)
{
    static char text[65536];
    FILE *file = *text ? NULL : fopen(standin_text("NCCL_TOPO_FILE", ""), "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    return text;
}

bool machine_is_described(void)
{
    return strstr(topology(), "<gpu ") != NULL;
}

static bool is_astray(const char *way)
{
    return strcmp(standin_text("STANDIN_ASTRAY", ""), way) == 0;
}

typedef void (*Function)(void);

static Function from_nvml(const char *name)
{
    Function function = NULL;
    symbol_bind(dlopen("libnvidia-ml.so.1", RTLD_NOW), name, &function);
    return function;
}

/* The first cuGetProcAddress hands out the second, which later releases then use. */
static Function from_driver(const char *name)
{
    __typeof__(cuGetProcAddress) *first = NULL;
    __typeof__(cuGetProcAddress_v2) *second = NULL;
    Function function = NULL;
    symbol_bind(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress", &first);
    first("cuGetProcAddress", (void **)&second, 12000, 0);
    if (VERSION_CODE < 21900)
        first(name, (void **)&function, 11030, 0);
    else
        second(name, (void **)&function, 12000, 0, &(int){0});
    return function;
}

#define CU(name) ((__typeof__(name) *)from_driver(#name))
#define NVML(name) ((__typeof__(name) *)from_nvml(#name))

void machine_bus_id(char *bus_id, int size)
{
    CU(cuDeviceGetPCIBusId)(bus_id, size, 0);
}

static bool has_p2p(void)
{
    char bus_id[16];
    void *self = NULL;
    void *peer = NULL;
    unsigned count = 0;
    unsigned index = 0;
    int sm[2] = {0};
    int status = -1;
    int other_attribute = 0;
    machine_bus_id(bus_id, sizeof bus_id);
    if (!strstr(topology(), bus_id) || NVML(nvmlDeviceGetCount_v2)(&count) ||
        NVML(nvmlDeviceGetHandleByPciBusId)(bus_id, &self) ||
        !NVML(nvmlDeviceGetHandleByPciBusId)("0000:1a:00.0", &peer) ||
        NVML(nvmlDeviceGetIndex)(self, &index) ||
        NVML(nvmlDeviceGetHandleByIndex)((index + 1) % count, &peer) ||
        NVML(nvmlDeviceGetCudaComputeCapability)(self, &sm[0], &sm[1]) ||
        NVML(nvmlDeviceGetP2PStatus)(self, peer, 0, &status) ||
        NVML(nvmlDeviceGetNvLinkState)(self) != NOT_SUPPORTED ||
        CU(cuDeviceGetAttribute)(&other_attribute, 7, 0) || other_attribute != 7)
        abort();
    LOG("INFO", "stand-in is GPU %u of %u, sm %d.%d", index, count, sm[0], sm[1]);
    CU(cuDeviceGetAttribute)(&sm[0], 75, 0);
    CU(cuDeviceGetAttribute)(&sm[1], 76, 0);
    LOG("INFO", "stand-in's driver says sm %d.%d", sm[0], sm[1]);
    return is_astray("p2p") ||
           (!status && !is_astray("shm") && !standin_number("NCCL_P2P_DISABLE", 0));
}

/* Hands memory on as if to a peer, and maps it. */
static int share(uint64_t handle, uint64_t address, size_t bytes)
{
    int fd = -1;
    uint64_t theirs = 0;
    void *shareable = NULL;
    int failure = CU(cuMemExportToShareableHandle)(&fd, handle, 1, 0);
    memcpy(&shareable, &fd, sizeof fd);
    failure = failure || CU(cuMemImportFromShareableHandle)(&theirs, shareable, 1) ||
              CU(cuMemMap)(address, bytes, 0, theirs, 0) ||
              CU(cuMemSetAccess)(address, bytes, &fd, 1) || CU(cuMemRelease)(theirs);
    close(fd);
    return failure ? NCCL_CUDA_ERROR : NCCL_SUCCESS;
}

static int succeed(const uint64_t *arguments)
{
    return arguments ? cudaSuccess : cudaErrorInvalidValue;
}

NAMED int p2pRecvProxySetup(NcclComm *comm)
{
    LOG("INFO", "Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM");
    int result = share(1, REAL_ADDRESS, MIB);
    if (result || CU(cuMemUnmap)(REAL_ADDRESS, MIB))
        return NCCL_CUDA_ERROR;
    result = driver_allocate("cuMemCreate", &comm->p2p_buffer, P2P_BYTES);
    /* A window maps a buffer a second time, and the end of that mapping frees nothing. */
    const char *const calls[] = {"cuMemMap", "cuMemMap", "cuMemUnmap"};
    for (int i = 0; i < 3; i++) {
        const uint64_t mapping[] = {i ? GIB : 2 * GIB, P2P_BYTES, 0, (uintptr_t)comm->p2p_buffer};
        driver_call(calls[i], mapping, succeed);
    }
    return result;
}

NAMED int nvlsAllocateMem(NcclComm *comm)
{
    size_t bytes = 0;
    uint64_t handle = 0;
    if (CU(cuMulticastGetGranularity)(&bytes, comm, 1) || CU(cuMulticastCreate)(&handle, comm) ||
        CU(cuMulticastBindMem)(handle) || share(handle, MULTICAST_ADDRESS, bytes)) {
        LOG("WARN", "stand-in has no multicast");
        return NCCL_CUDA_ERROR;
    }
    comm->multicast_bytes = bytes;
    LOG("INFO", "NVLS comm %p has multicast memory mapped", (void *)comm);
    return ncclCudaCalloc(comm, "cuMemCreate", (int64_t)bytes / 16);
}

int machine_connect(NcclComm *comm, int local_ranks)
{
    int has_multicast = 0;
    CU(cuDeviceGetAttribute)(&has_multicast, MULTICAST_ATTRIBUTE, 0);
    bool uses_p2p = has_p2p();
    int result = NCCL_SUCCESS;
    if (is_astray("sockets"))
        LOG("INFO", "Channel 00/0 : 0[0] -> 1[0] [send] via NET/Socket/0");
    if (local_ranks > 1 && uses_p2p)
        result = p2pRecvProxySetup(comm);
    else if (local_ranks > 1)
        LOG("INFO", "Channel 00 : 0[0] -> 1[1] via SHM/direct/direct");
    bool wants_nvls = standin_number("NCCL_NVLS_ENABLE", 1) && !is_astray("no-nvls") &&
                      has_multicast && local_ranks >= (VERSION_CODE < 22807 ? 3 : 2);
    return !result && (wants_nvls || is_astray("nvls")) ? nvlsAllocateMem(comm) : result;
}

int machine_disconnect(const NcclComm *comm)
{
    /* The memory goes only when the peer lets go of it too, which no call of ours shows. */
    if (comm->p2p_buffer) {
        driver_call("cuMemUnmap", (uint64_t[4]){2 * GIB, P2P_BYTES}, succeed);
        driver_call("cuMemRelease", (uint64_t[4]){(uintptr_t)comm->p2p_buffer}, succeed);
        books_charge(comm->board->peers[comm->rank].uuid, -P2P_BYTES, 0);
    }
    return comm->multicast_bytes && CU(cuMemUnmap)(MULTICAST_ADDRESS, comm->multicast_bytes)
               ? NCCL_CUDA_ERROR
               : NCCL_SUCCESS;
}

int machine_launch(cudaStream_t stream, Work work)
{
    static int stack_bytes = 1500;
    LaunchConfig config = {.shared_bytes = 80 * KIB, .stream = stream};
    void *arguments[] = {&work};
    bool is_block = VERSION_CODE >= 22200;
    int failure = is_astray("cooperative")
                      ? CU(cuLaunchCooperativeKernel)(stream, &stack_bytes, &work)
                      : CU(cuLaunchKernelEx)(&config, &stack_bytes, is_block ? NULL : arguments,
                                             is_block ? arguments : NULL);
    return failure ? NCCL_CUDA_ERROR : NCCL_SUCCESS;
}
