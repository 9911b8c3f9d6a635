/*
 * The twin shows one NCCL a described node, in which this process's GPU is one of several. Nothing
 * else in the process sees any of it. docs/twin.md says what is modelled.
 *
 * These are its tables of hooks, each in the file of that name. The driver's API has no handle for
 * the library itself, so each file keeps its state in statics.
 */
#pragma once

#include "abi.h"
#include "binder.h"

extern const Hook nvml_hooks[];

/* These two go together, so that no kernel can ever run on memory that is not there. */
extern const Hook multicast_hooks[], launch_hooks[];

/* device.c. The hook for one of the driver's functions, or NULL. */
const Hook *driver_hook(const char *name);

/* For any of the driver's functions, whatever its arguments. */
static inline int driver_refuses(void)
{
    return ABI_CU_ERROR_NOT_SUPPORTED;
}
