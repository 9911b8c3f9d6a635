/* What a worker does for each request of its supervisor's, with one function per kind of step. */
#pragma once

#include "measure/worker/worker.h"

#define DECLARE_STEP(constant, word, ...) bool step_##word(Worker *worker, const Step *step);
STEP_KIND_TABLE(DECLARE_STEP)

/* Serves `worker->request` and fills `worker->reply`. */
void worker_serve(Worker *worker);

/* Loads the NCCL or NVSHMEM that the request names, and says in the reply which it is. */
bool library_load(Worker *worker);

/* Puts the id for the next init in the reply. */
bool nvshmem_make_id(Worker *worker);

/* Fills the reply's `gpus`, or says why there are none and what to do. Makes no context. */
bool gpus_list(Worker *worker);

/* Goes by UUID, as the MIG slices of one GPU have the same bus id. */
bool gpus_find_own(Worker *worker, int *device);
