/* One function per kind of step. Each fails as worker/reply.h describes. */
#pragma once

#include "measure/worker/worker.h"

bool step_context(Worker *worker, const Step *step);
bool step_buffers(Worker *worker, const Step *step);

bool step_init(Worker *worker, const Step *step);
bool step_split(Worker *worker, const Step *step);
bool step_destroy(Worker *worker, const Step *step);
bool step_abort(Worker *worker, const Step *step);
bool step_suspend(Worker *worker, const Step *step);
bool step_resume(Worker *worker, const Step *step);

bool step_collective(Worker *worker, const Step *step);
bool step_bandwidth(Worker *worker, const Step *step);

bool step_capture(Worker *worker, const Step *step);
bool step_upload(Worker *worker, const Step *step);
bool step_launch(Worker *worker, const Step *step);
bool step_graph_destroy(Worker *worker, const Step *step);

bool step_alloc(Worker *worker, const Step *step);
bool step_mem_alloc(Worker *worker, const Step *step);
bool step_managed(Worker *worker, const Step *step);
bool step_free(Worker *worker, const Step *step);
bool step_register(Worker *worker, const Step *step);
bool step_deregister(Worker *worker, const Step *step);
bool step_window_register(Worker *worker, const Step *step);
bool step_window_deregister(Worker *worker, const Step *step);

bool step_nvshmem_init(Worker *worker, const Step *step);
bool step_nvshmem_malloc(Worker *worker, const Step *step);
bool step_nvshmem_free(Worker *worker, const Step *step);
bool step_nvshmem_finalize(Worker *worker, const Step *step);
