/* An NVML that has the described GPUs. Given a full topology file, NCCL asks it for no links. */
#include "hooks.h"
#include "model/gpu.h"

#include <strings.h>

/* A device's handle is the address of its element. */
static const char handles[MAX_VISIBLE_GPUS];

static int get_count(unsigned *count)
{
    char bus_id[BUS_ID_SIZE];
    for (*count = 0; *count < MAX_VISIBLE_GPUS && described_bus_id(*count, bus_id, sizeof bus_id);)
        ++*count;
    return ABI_NVML_SUCCESS;
}

static int get_by_index(unsigned index, const char **device)
{
    unsigned count = 0;
    get_count(&count);
    if (index >= count)
        return ABI_NVML_ERROR_NOT_FOUND;
    *device = &handles[index];
    return ABI_NVML_SUCCESS;
}

static int get_by_bus_id(const char *wanted, const char **device)
{
    char bus_id[BUS_ID_SIZE];
    unsigned index = 0;
    while (described_bus_id(index, bus_id, sizeof bus_id) && strcasecmp(bus_id, wanted) != 0)
        index++;
    return get_by_index(index, device);
}

static int get_index(const char *device, unsigned *index)
{
    *index = (unsigned)(device - handles);
    return ABI_NVML_SUCCESS;
}

static int get_capability(const char *device, int *major, int *minor)
{
    (void)device;
    *major = (int)setting(TWIN_SM) / 10;
    *minor = (int)setting(TWIN_SM) % 10;
    return ABI_NVML_SUCCESS;
}

static int get_p2p_status(const char *device, const char *peer, int kind, int *status)
{
    (void)kind;
    *status = device == peer || setting(TWIN_P2P) ? ABI_NVML_P2P_OK : ABI_NVML_P2P_NOT_SUPPORTED;
    return ABI_NVML_SUCCESS;
}

/* The real NVML must never be given one of our handles. */
static int refuse(void)
{
    return ABI_NVML_ERROR_NOT_SUPPORTED;
}

const Hook nvml_hooks[] = {
    {"nvmlDeviceGetCount", (Function)get_count, NULL},
    {"nvmlDeviceGetCount_v2", (Function)get_count, NULL},
    {"nvmlDeviceGetHandleByIndex*", (Function)get_by_index, NULL},
    {"nvmlDeviceGetHandleByPciBusId*", (Function)get_by_bus_id, NULL},
    {"nvmlDeviceGetIndex", (Function)get_index, NULL},
    {"nvmlDeviceGetCudaComputeCapability", (Function)get_capability, NULL},
    {"nvmlDeviceGetP2PStatus", (Function)get_p2p_status, NULL},
    {"nvmlDevice*", (Function)refuse, NULL},
    {0},
};
