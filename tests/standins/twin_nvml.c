/* NVML's functions that only NCCL calls. A twin must answer for every one, so each ends the test.
 */
#include <stdlib.h>

#define NEVER_REACHED(name)                                                                        \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

NEVER_REACHED(nvmlDeviceGetCount_v2)
NEVER_REACHED(nvmlDeviceGetHandleByIndex)
NEVER_REACHED(nvmlDeviceGetHandleByPciBusId)
NEVER_REACHED(nvmlDeviceGetIndex)
NEVER_REACHED(nvmlDeviceGetCudaComputeCapability)
NEVER_REACHED(nvmlDeviceGetP2PStatus)
NEVER_REACHED(nvmlDeviceGetNvLinkState)
