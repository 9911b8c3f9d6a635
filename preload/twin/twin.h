/*
 * Shows one NCCL a described node, in which this process's GPU is one of several. Nothing else in
 * the process sees any of it. docs/twin.md says what is modelled.
 *
 * The driver's API has no handle for the library itself, so each file keeps its state in statics.
 */
#pragma once

#include "abi.h"
#include "binder.h"
#include "model/emulation.h"

#include <stddef.h>

/* bindings.c */

/* Whether NCCL, which must be loaded by now, is being shown the twin. */
EXPORT bool twin_is_bound(void);

/* A setting that is a number, or 0. */
long long setting(const char *name);

/* False if a job's NCCL reads its settings past us, and so has not been given the twin's. */
bool settings_have_arrived(void);

/* The hook for one of the driver's functions, or NULL. */
const Hook *driver_hook(const char *name);

/* Each of the other files has one table. */
extern const Hook device_hooks[], nvml_hooks[], teardown_hooks[];

/* These two go together, so that no kernel can ever run on memory that is not there. */
extern const Hook multicast_hooks[], launch_hooks[];

/* In place of those two, wherever kernels run. */
extern const Hook no_multicast_hooks[];

/* launch.c */

/* Each returns the driver's result. The first is called once, as soon as there is a context. */
EXPORT int twin_load_idle_kernels(void);

/* To be called when no stream is capturing. */
EXPORT int twin_reserve_stack(void);

/* nvml.c */

/* Writes the bus id of one of the described GPUs. False if there is no such GPU. */
bool described_bus_id(long long gpu, char *bus_id, size_t size);

/* device.c */

/* For any of the driver's functions, whatever its arguments. */
int driver_refuses(void);
