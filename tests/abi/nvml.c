#include "same.h"

#include "sensors/constants.h"
#include "sensors/nvml.h"

/* This declares the _v2 function too, which is the one that we prefer. */
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

SAME_VALUE(ABI_NVML_SUCCESS, NVML_SUCCESS);
SAME_VALUE(ABI_NVML_NOT_AVAILABLE, NVML_VALUE_NOT_AVAILABLE);
SAME_SIZE(int, nvmlReturn_t);
SAME_SIZE(void *, nvmlDevice_t);

SAME_SIZE(NvmlProcess, nvmlProcessInfo_t);
SAME_FIELD(NvmlProcess, pid, nvmlProcessInfo_t, pid);
SAME_FIELD(NvmlProcess, used_bytes, nvmlProcessInfo_t, usedGpuMemory);
SAME_FIELD(NvmlProcess, gpu_instance, nvmlProcessInfo_t, gpuInstanceId);
SAME_FIELD(NvmlProcess, compute_instance, nvmlProcessInfo_t, computeInstanceId);

SAME_SIZE(NvmlMemory, nvmlMemory_t);
SAME_FIELD(NvmlMemory, total_bytes, nvmlMemory_t, total);
SAME_FIELD(NvmlMemory, free_bytes, nvmlMemory_t, free);
SAME_FIELD(NvmlMemory, used_bytes, nvmlMemory_t, used);

#define FUNCTIONS(X)                                                                               \
    X(DriverVersion, nvmlSystemGetDriverVersion, Result(char *, unsigned));                        \
    X(DeviceByUuid, nvmlDeviceGetHandleByUUID, Result(const char *, Device *));                    \
    X(ComputeProcesses, nvmlDeviceGetComputeRunningProcesses_v2,                                   \
      Result(Device, unsigned *, Process *));                                                      \
    X(ComputeProcesses, nvmlDeviceGetComputeRunningProcesses_v3,                                   \
      Result(Device, unsigned *, Process *));                                                      \
    X(MemoryInfo, nvmlDeviceGetMemoryInfo, Result(Device, Memory *))

#define OURS(ours, theirs, signature) HAS_SIGNATURE(*MEMBER(Nvml, ours), signature)
#define THEIRS(ours, theirs, signature) HAS_SIGNATURE(theirs, signature)

void our_functions(void)
{
    typedef int Result;
    typedef void *Device;
    typedef NvmlProcess Process;
    typedef NvmlMemory Memory;
    FUNCTIONS(OURS);
}

void their_functions(void)
{
    typedef nvmlReturn_t Result;
    typedef nvmlDevice_t Device;
    typedef nvmlProcessInfo_t Process;
    typedef nvmlMemory_t Memory;
    FUNCTIONS(THEIRS);
    HAS_SIGNATURE(nvmlInit_v2, Result(void));
}
