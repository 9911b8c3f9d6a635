/*
 * What the driver tells NCCL of the device: its bus id, its compute capability and whether it has
 * multicast. The CUDA runtime checks the UUID, the PCI attributes and the count against the driver,
 * so those stay true.
 */
#include "base/quantity.h"
#include "hooks.h"
#include "sensors/launcher_rank.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    int (*GetProcAddress)(const char *name, Function *function, int version, uint64_t flags);
    int (*GetProcAddress_v2)(const char *name, Function *function, int version, uint64_t flags,
                             int *status);
    int (*DeviceGetAttribute)(int *value, int attribute, int device);
} real;

/* The runtime gets every other function from here, and this one too. */
static int substitute(int result, const char *name, Function *function, int version)
{
    bool is_v2 = strcmp(name, "cuGetProcAddress") == 0 && version >= ABI_CU_PROC_ADDRESS_V2_SINCE;
    const Hook *hook = driver_hook(is_v2 ? "cuGetProcAddress_v2" : name);
    if (result == ABI_CU_SUCCESS && *function && hook)
        *function = hook_take(hook, *function);
    return result;
}

static int get_proc_address(const char *name, Function *function, int version, uint64_t flags)
{
    return substitute(real.GetProcAddress(name, function, version, flags), name, function, version);
}

static int get_proc_address_v2(const char *name, Function *function, int version, uint64_t flags,
                               int *status)
{
    return substitute(real.GetProcAddress_v2(name, function, version, flags, status), name,
                      function, version);
}

/* NCCL then takes its peers' GPUs for ones that it cannot see, and reaches them by real P2P. */
static int get_bus_id(char *bus_id, int size, int device)
{
    (void)device;
    if (!settings_have_arrived()) {
        fputs("ncclmem: this NCCL cannot be given the twin's settings; that needs glibc 2.35, or "
              "Red Hat's 2.28 or 2.34, and a /proc that can be written\n",
              stderr);
        return ABI_CU_ERROR_NOT_SUPPORTED;
    }
    long long gpu = getenv(TWIN_GPU) || launcher_rank() < 0 ? setting(TWIN_GPU) : launcher_rank();
    if (size > 0 && described_bus_id(gpu, bus_id, size))
        return ABI_CU_SUCCESS;
    fprintf(stderr, "ncclmem: the twin is one node, and has no GPU for rank %lld\n", gpu);
    return ABI_CU_ERROR_INVALID_VALUE;
}

static int get_attribute(int *value, int attribute, int device)
{
    int sm = (int)setting(TWIN_SM);
    int real_major = 0;
    if (attribute == ABI_CU_ATTRIBUTE_MAJOR || attribute == ABI_CU_ATTRIBUTE_MINOR)
        real.DeviceGetAttribute(&real_major, ABI_CU_ATTRIBUTE_MAJOR, device);
    if (twin_tells_sm(sm, 10 * real_major))
        *value = attribute == ABI_CU_ATTRIBUTE_MAJOR ? sm / 10 : sm % 10;
    else if (attribute == ABI_CU_ATTRIBUTE_MULTICAST)
        *value = setting(TWIN_MULTICAST_BYTES) > 0;
    else
        return real.DeviceGetAttribute(value, attribute, device);
    return ABI_CU_SUCCESS;
}

/* ncclMemAlloc() rounds to this even when NVLS is turned off. */
static int get_granularity(size_t *bytes, const void *properties, int kind)
{
    (void)properties;
    long long recommended = setting(TWIN_MULTICAST_BYTES);
    *bytes = kind == ABI_CU_GRANULARITY_RECOMMENDED ? recommended : GRANULE_BYTES;
    return recommended > 0 ? ABI_CU_SUCCESS : ABI_CU_ERROR_NOT_SUPPORTED;
}

static const Hook device_hooks[] = {
    {"cuGetProcAddress", (Function)get_proc_address, &real.GetProcAddress},
    {"cuGetProcAddress_v2", (Function)get_proc_address_v2, &real.GetProcAddress_v2},
    {"cuDeviceGetPCIBusId", (Function)get_bus_id, NULL},
    {"cuDeviceGetAttribute", (Function)get_attribute, &real.DeviceGetAttribute},
    {"cuMulticastGetGranularity", (Function)get_granularity, NULL},
    {0},
};

/* In place of the hooks on multicast and on launches, wherever kernels run. */
static const Hook no_multicast_hooks[] = {
    {"cuMulticast*", (Function)driver_refuses, NULL},
    {0},
};

const Hook *driver_hook(const char *name)
{
    const Hook *hook = hook_named(device_hooks, name);
    if (hook)
        return hook;
    if (!setting(TWIN_SKIPS_KERNELS))
        return hook_named(no_multicast_hooks, name);
    hook = hook_named(launch_hooks, name);
    return hook ? hook : hook_named(multicast_hooks, name);
}
