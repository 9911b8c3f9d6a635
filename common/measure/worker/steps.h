/* One function per kind of step, and what comes before some. Each fails as worker.h describes. */
#pragma once

#include "measure/worker/worker.h"

#define DECLARE_STEP(constant, word, ...) bool step_##word(Worker *worker, const Step *step);
STEP_KIND_TABLE(DECLARE_STEP)

/* Loads the NCCL or NVSHMEM that the request names, and says in the reply which it is. */
bool library_load(Worker *worker);

/* Puts the id for the next init in the reply. */
bool nvshmem_make_id(Worker *worker);
