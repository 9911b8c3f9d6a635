#include "worker/worker.h"

#include "worker/gpus.h"
#include "worker/host.h"
#include "worker/steps.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#define STREAM_POLL_US 20

static bool (*const step_functions[STEP_KINDS])(Worker *, const Step *) = {
    [STEP_CONTEXT] = step_context,
    [STEP_BUFFERS] = step_buffers,
    [STEP_INIT] = step_init,
    [STEP_SPLIT] = step_split,
    [STEP_COLLECTIVE] = step_collective,
    [STEP_BANDWIDTH] = step_bandwidth,
    [STEP_CAPTURE] = step_capture,
    [STEP_UPLOAD] = step_upload,
    [STEP_LAUNCH] = step_launch,
    [STEP_GRAPH_DESTROY] = step_graph_destroy,
    [STEP_DESTROY] = step_destroy,
};

double worker_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool worker_check_nccl(Worker *worker, const char *function, int result)
{
    if (result == NCCL_SUCCESS)
        return true;
    /* What follows the error's name is advice to turn on the log, which we read already. */
    const char *cause = worker->nccl.GetErrorString(result);
    const char *advice = strstr(cause, " (run with");
    int length = (int)(advice ? (size_t)(advice - cause) : strlen(cause));
    return reply_fail(&worker->reply, STATUS_FAILED, "%s: %.*s", function, length, cause);
}

bool worker_has_comm(Worker *worker, int comm)
{
    return worker->comms[comm] || reply_fail(&worker->reply, STATUS_SKIPPED,
                                             "the step that makes its communicator was skipped");
}

static bool comms_are_healthy(Worker *worker)
{
    for (int i = 0; i < worker->comm_count; i++) {
        int state = NCCL_SUCCESS;
        if (worker->comms[i] && !NCCL(worker, CommGetAsyncError, worker->comms[i], &state))
            return false;
        if (state != NCCL_IN_PROGRESS && !worker_check_nccl(worker, "in the background", state))
            return false;
    }
    return true;
}

bool worker_wait(Worker *worker)
{
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(worker->stream)) == cudaErrorNotReady) {
        if (!comms_are_healthy(worker))
            return false;
        usleep(STREAM_POLL_US);
    }
    return reply_check_cuda(&worker->reply, "cudaStreamQuery", state);
}

static void run_step(Worker *worker)
{
    const Step *step = &worker->request.step;
    double start_s = worker_clock_s();
    worker->reply.step.bus_bytes_per_s = UNKNOWN;
    if (step_functions[step->kind](worker, step) && worker_wait(worker))
        reply_check_cuda(&worker->reply, "cudaDeviceSynchronize", cudaDeviceSynchronize());
    worker->reply.step.seconds = worker_clock_s() - start_s;
}

static void take_sample(Worker *worker)
{
    Sample *sample = &worker->reply.sample;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    size_t stack_bytes = 0;
    if (!CUDA(&worker->reply, cudaMemGetInfo, &free_bytes, &total_bytes) ||
        !CUDA(&worker->reply, cudaDeviceGetLimit, &stack_bytes, cudaLimitStackSize))
        return;
    sample->device_used_bytes = (int64_t)(total_bytes - free_bytes);
    sample->stack_limit_bytes = (int64_t)stack_bytes;
    nvml_sample(&worker->nvml, sample);
    host_sample(sample);
}

void worker_serve(Worker *worker)
{
    Reply *reply = &worker->reply;
    memset(reply, 0, sizeof *reply);
    switch (worker->request.kind) {
    case REQUEST_GPUS:
        nvml_load(&worker->nvml);
        gpus_list(&worker->nvml, reply);
        break;
    case REQUEST_LOAD:
        nccl_load(&worker->nccl, worker->library_path, reply);
        break;
    case REQUEST_UNIQUE_ID:
        NCCL(worker, GetUniqueId, &reply->id);
        break;
    case REQUEST_STEP:
        run_step(worker);
        break;
    case REQUEST_FIND_SELF:
        nvml_find_self(&worker->nvml);
        reply->nvml_pid = worker->nvml.pid;
        break;
    case REQUEST_SAMPLE:
        take_sample(worker);
        break;
    }
}
