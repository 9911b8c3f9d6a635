/* The GPUs that this process can see. */
#pragma once

#include "measure/worker/worker.h"

/* Fills the reply's `gpus`, or says why there are none and what to do. Makes no context. */
bool gpus_list(Worker *worker);

/* Goes by UUID, as the MIG slices of one GPU have the same bus id. */
bool gpus_find_own(Worker *worker, int *device);
