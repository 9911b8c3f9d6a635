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

static bool fail_in_nccl(Worker *worker, const char *function, int result)
{
    /* What follows the error's name is advice to turn on the log, which we read already. */
    const char *cause = worker->nccl.GetErrorString(result);
    const char *advice = strstr(cause, " (run with");
    int length = (int)(advice ? (size_t)(advice - cause) : strlen(cause));
    return worker_fail(worker, STATUS_FAILED, "%s: %.*s", function, length, cause);
}

/* Waits while any communicator has a call in progress. False when one has an error. */
static bool settle(Worker *worker, const char *function)
{
    for (;;) {
        bool busy = false;
        for (int i = 0; i < worker->comm_count; i++) {
            NcclComm *handle = worker->comms[i].handle;
            int state = NCCL_SUCCESS;
            int result = handle ? worker->nccl.CommGetAsyncError(handle, &state) : NCCL_SUCCESS;
            busy |= state == NCCL_IN_PROGRESS;
            if (result != NCCL_SUCCESS || (state != NCCL_SUCCESS && state != NCCL_IN_PROGRESS))
                return fail_in_nccl(worker, function, result ? result : state);
        }
        if (!busy)
            return true;
        usleep(POLL_US);
    }
}

bool worker_settle(Worker *worker)
{
    return settle(worker, "NCCL, in the background");
}

bool worker_check_nccl(Worker *worker, const char *function, int result)
{
    if (result == NCCL_IN_PROGRESS)
        return settle(worker, function);
    return result == NCCL_SUCCESS || fail_in_nccl(worker, function, result);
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
