/* One function per kind of step. Each fails as worker/reply.h describes. */
#pragma once

#include "measure/worker/worker.h"

#define DECLARE_STEP(constant, word, ...) bool step_##word(Worker *worker, const Step *step);
STEP_KIND_TABLE(DECLARE_STEP)

/* Puts the id for the next init in the reply. */
bool nvshmem_make_id(const Nvshmem *nvshmem, Reply *reply);
