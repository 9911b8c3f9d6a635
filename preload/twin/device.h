/*
 * What the driver tells NCCL of the device: its bus id, and whether it has multicast. The CUDA
 * runtime checks the UUID, the PCI attributes and the count against the driver, so those stay true.
 */
#pragma once

#include "binder.h"

/* The hook for one of the driver's functions, or NULL. */
const Hook *driver_hook(const char *name);
