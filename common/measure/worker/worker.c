#include "measure/worker/worker.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define POLL_US 20

double worker_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void worker_set_failure(Worker *worker, Status status, const char *format, ...)
{
    if (worker->reply.status != STATUS_OK)
        return;
    worker->reply.status = status;
    va_list args;
    va_start(args, format);
    vsnprintf(worker->reply.note, sizeof worker->reply.note, format, args);
    va_end(args);
}

bool worker_check_cuda(Worker *worker, const char *function, cudaError_t result)
{
    return result == cudaSuccess ||
           worker_fail(worker, result == cudaErrorMemoryAllocation ? STATUS_OOM : STATUS_FAILED,
                       "%s: %s", function, cudaGetErrorString(result));
}

/* The first error of any communicator, or else whether one has a call in progress. */
static int poll_comms(const Worker *worker)
{
    bool busy = false;
    for (int i = 0; i < worker->comm_count; i++) {
        NcclComm *handle = worker->comms[i].handle;
        int state = NCCL_SUCCESS;
        int result = handle ? worker->nccl.CommGetAsyncError(handle, &state) : NCCL_SUCCESS;
        busy |= state == NCCL_IN_PROGRESS;
        if (result != NCCL_SUCCESS || (state != NCCL_SUCCESS && state != NCCL_IN_PROGRESS))
            return result ? result : state;
    }
    return busy ? NCCL_IN_PROGRESS : NCCL_SUCCESS;
}

bool worker_check_nccl(Worker *worker, const char *function, int result)
{
    while (result == NCCL_IN_PROGRESS && (result = poll_comms(worker)) == NCCL_IN_PROGRESS)
        usleep(POLL_US);
    if (result == NCCL_SUCCESS)
        return true;
    /* What follows the error's name is advice to turn on the log, which we read already. */
    const char *cause = worker->nccl.GetErrorString(result);
    const char *advice = strstr(cause, " (run with");
    int length = (int)(advice ? (size_t)(advice - cause) : strlen(cause));
    return worker_fail(worker, STATUS_FAILED, "%s: %.*s", function, length, cause);
}

bool worker_settle(Worker *worker)
{
    return worker_check_nccl(worker, "NCCL, in the background", NCCL_IN_PROGRESS);
}

bool worker_has_comm(Worker *worker, int comm)
{
    return worker->comms[comm].was_made ||
           worker_fail(worker, STATUS_SKIPPED,
                       "the step that makes its communicator" NOTE_NEEDS_SKIPPED);
}

bool worker_has_buffer(Worker *worker, int buffer)
{
    return worker->buffers[buffer].made_by != STEP_CONTEXT ||
           worker_fail(worker, STATUS_SKIPPED, "the step that makes its buffer" NOTE_NEEDS_SKIPPED);
}

bool worker_wait(Worker *worker)
{
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(worker->stream)) == cudaErrorNotReady) {
        if (!worker_settle(worker))
            return false;
        usleep(POLL_US);
    }
    return worker_check_cuda(worker, "cudaStreamQuery", state);
}
