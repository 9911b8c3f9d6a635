/* The stand-in NVSHMEM 3.N. Init costs 60 + 2 N MiB for good, and 200 with an NCCL or 2 without. */
#include "standin.h"

#include "sensors/nvshmem.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

void nvshmemx_vendor_get_version_info(int *major, int *minor, int *patch);
int nvshmemx_get_uniqueid(UniqueId *id);
int nvshmemx_hostlib_init_attr(unsigned flags, NvshmemInitAttr *attr);
void nvshmemx_hostlib_finalize(void);
int nvshmem_n_pes(void);
void *nvshmem_malloc(size_t bytes);
void nvshmem_free(void *memory);

#define ID_MARK 42

static struct {
    int pes;
    void *teams;
} state;

void nvshmemx_vendor_get_version_info(int *major, int *minor, int *patch)
{
    *major = 3;
    *minor = MINOR_VERSION;
    *patch = 5;
}

int nvshmemx_get_uniqueid(UniqueId *id)
{
    id->bytes[sizeof(int)] = ID_MARK;
    return 0;
}

int nvshmemx_hostlib_init_attr(unsigned flags, NvshmemInitAttr *attr)
{
    const NvshmemIdArgs *args = &attr->args.id_args;
    if (flags != NVSHMEM_INIT_WITH_UNIQUE_ID || args->id->bytes[sizeof(int)] != ID_MARK ||
        *standin_fault("nvshmem_init"))
        return 7;
    state.pes = (int)standin_number("STANDIN_PES", args->ranks);
    bool uses_nccl =
        dlsym(RTLD_DEFAULT, "ncclGetVersion") && !standin_number("NVSHMEM_DISABLE_NCCL", 0);
    state.teams = nvshmem_malloc((uses_nccl ? 200 : 2) * MIB);
    return !nvshmem_malloc((60 + 2 * MINOR_VERSION) * MIB);
}

void nvshmemx_hostlib_finalize(void)
{
    cudaFree(state.teams);
}

int nvshmem_n_pes(void)
{
    return state.pes;
}

void *nvshmem_malloc(size_t bytes)
{
    void *memory = NULL;
    return cudaMalloc(&memory, bytes) == cudaSuccess ? memory : NULL;
}

void nvshmem_free(void *memory)
{
    cudaFree(memory);
}
