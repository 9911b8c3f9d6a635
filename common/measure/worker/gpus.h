/* The GPUs that this process can see. */
#pragma once

#include "measure/worker/reply.h"
#include "sensors/nvml.h"

/* Fills the reply's `gpus`, or says why there are none and what to do. Makes no context. */
bool gpus_list(const Nvml *nvml, Reply *reply);

/* Goes by UUID, as the MIG slices of one GPU have the same bus id. */
bool gpus_find(const Gpu *wanted, int *device, Reply *reply);
