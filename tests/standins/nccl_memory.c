/* The stand-in NCCL's calls on memory. A registration costs 2 MiB (2.19 makes none), and a
 * window 4. */
#include "nccl.h"

#if VERSION_CODE >= 21900
int ncclMemAlloc(void **memory, size_t bytes)
{
    return driver_allocate("cuMemAlloc", memory, bytes) == cudaSuccess ? NCCL_SUCCESS
                                                                       : NCCL_CUDA_ERROR;
}

int ncclMemFree(void *memory)
{
    return cudaFree(memory) == cudaSuccess ? NCCL_SUCCESS : NCCL_CUDA_ERROR;
}

int ncclCommRegister(NcclComm *comm, void *memory, size_t bytes, void **registration)
{
    *registration = NULL;
    if (VERSION_CODE < 22000)
        return NCCL_SUCCESS;
    return comm && memory && bytes ? ncclMemAlloc(registration, 2 * MIB) : NCCL_INVALID_USAGE;
}

int ncclCommDeregister(NcclComm *comm, void *registration)
{
    return comm && registration ? ncclMemFree(registration) : NCCL_INVALID_USAGE;
}
#endif

#if VERSION_CODE >= 23000
int ncclCommWindowRegister(NcclComm *comm, void *memory, size_t bytes, void **window, int flags)
{
    comm_meet(comm);
    return memory && bytes && flags == 1 ? ncclMemAlloc(window, 4 * MIB) : NCCL_INVALID_USAGE;
}

int ncclCommWindowDeregister(NcclComm *comm, void *window)
{
    return ncclCommDeregister(comm, window);
}

/* The first thing that a communicator owns is its channels. */
int ncclCommSuspend(NcclComm *comm, int flags)
{
    int result = flags == 1 ? ncclMemFree(comm->owned[0]) : NCCL_INVALID_USAGE;
    comm->owned[0] = NULL;
    return result;
}

int ncclCommResume(NcclComm *comm)
{
    return ncclMemAlloc(&comm->owned[0], 6 * MIB * comm->channels);
}
#endif
