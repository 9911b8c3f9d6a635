/*
 * The twin shows one NCCL a described node, in which this process's GPU is one of several. Nothing
 * else in the process sees any of it. docs/methods.md says what is modelled.
 *
 * These are its tables of hooks, each in the file of that name. The driver's API has no handle for
 * the library itself, so each file keeps its state in statics.
 */
#pragma once

#include "abi.h"
#include "binder.h"
#include "model/emulation.h"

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

/* settings.c. What the twin is told through the environment: a number, or 0. */
long long setting(const char *name);

/* Writes the bus id of one of the described GPUs. False if there is no such GPU. */
bool described_bus_id(long long gpu, char *bus_id, size_t size);

/* The twin's own value goes before the job's. */
char *getenv_for_nccl(const char *name);

/* False if a job's NCCL reads its settings past us, and so has not been given the twin's. */
bool settings_have_arrived(void);
