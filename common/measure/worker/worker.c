#include "measure/worker/worker.h"

#include "measure/worker/gpus.h"
#include "measure/worker/printf_support.h"
#include "measure/worker/steps.h"
#include "sensors/host.h"
#include "sensors/trace.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#define POLL_US 20

/* Its sample is all that it is for. */
bool step_cycle(Worker *worker, const Step *step)
{
    (void)worker;
    (void)step;
    return true;
}

#define STEP_FUNCTION(constant, word, ...) step_##word,
static bool (*const step_functions[])(Worker *, const Step *) = {STEP_KIND_TABLE(STEP_FUNCTION)};

double worker_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool fail_in_nccl(Worker *worker, const char *function, int result)
{
    /* What follows the error's name is advice to turn on the log, which we read already. */
    const char *cause = worker->nccl.GetErrorString(result);
    const char *advice = strstr(cause, " (run with");
    int length = (int)(advice ? (size_t)(advice - cause) : strlen(cause));
    return reply_fail(&worker->reply, STATUS_FAILED, "%s: %.*s", function, length, cause);
}

/* False when a communicator has an error. Sets `*busy` when one has a call in progress. */
static bool poll_comms(Worker *worker, const char *function, bool *busy)
{
    *busy = false;
    for (int i = 0; i < worker->comm_count; i++) {
        NcclComm *handle = worker->comms[i].handle;
        int state = NCCL_SUCCESS;
        int result = handle ? worker->nccl.CommGetAsyncError(handle, &state) : NCCL_SUCCESS;
        *busy |= state == NCCL_IN_PROGRESS;
        if (result != NCCL_SUCCESS || (state != NCCL_SUCCESS && state != NCCL_IN_PROGRESS))
            return fail_in_nccl(worker, function, result ? result : state);
    }
    return true;
}

static bool settle(Worker *worker, const char *function)
{
    bool busy = false;
    while (poll_comms(worker, function, &busy)) {
        if (!busy)
            return true;
        usleep(POLL_US);
    }
    return false;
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
           reply_fail(&worker->reply, STATUS_SKIPPED,
                      "the step that makes its communicator" NOTE_NEEDS_SKIPPED);
}

bool worker_has_buffer(Worker *worker, int buffer)
{
    return worker->buffers[buffer].made_by != STEP_CONTEXT ||
           reply_fail(&worker->reply, STATUS_SKIPPED,
                      "the step that makes its buffer" NOTE_NEEDS_SKIPPED);
}

bool worker_wait(Worker *worker)
{
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(worker->stream)) == cudaErrorNotReady) {
        if (!worker_settle(worker))
            return false;
        usleep(POLL_US);
    }
    return reply_check_cuda(&worker->reply, "cudaStreamQuery", state);
}

static void run_step(Worker *worker)
{
    const Step *step = &worker->request.step;
    double start_s = worker_clock_s();
    worker->reply.step.bus_bytes_per_s = UNKNOWN;
    if (step_functions[step->kind](worker, step) && worker_wait(worker) &&
        (!worker->reserve_stack ||
         reply_check_cuda(&worker->reply, "cuCtxSetLimit", worker->reserve_stack())))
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
    worker->free_bytes = (int64_t)free_bytes;
    sample->device_used_bytes = (int64_t)(total_bytes - free_bytes);
    sample->device_total_bytes = (int64_t)total_bytes;
    sample->stack_limit_bytes = (int64_t)stack_bytes;
    nvml_sample(&worker->nvml, sample);
    host_sample(sample);
}

static void *allocate(size_t bytes)
{
    void *memory = NULL;
    return cudaMalloc(&memory, bytes) == cudaSuccess ? memory : NULL;
}

static bool release(void *memory)
{
    return cudaFree(memory) == cudaSuccess;
}

static bool load_library(Worker *worker)
{
    Reply *reply = &worker->reply;
    const char *path = worker->request.path;
    bool is_nccl = worker->request.kind == REQUEST_LOAD_NCCL;
    Problem problem;
    if (is_nccl ? !nccl_load(&worker->nccl, path, &problem)
                : !nvshmem_load(&worker->nvshmem, path, &problem))
        return reply_fail(reply, STATUS_FAILED, "%s", problem.text);
    reply->library.version_code =
        is_nccl ? worker->nccl.version_code : worker->nvshmem.version_code;
    return is_nccl ? reply_locate(reply, worker->nccl.library, "ncclGetVersion")
                   : reply_locate(reply, worker->nvshmem.library, "nvshmem_malloc");
}

static bool start_tracing(Worker *worker)
{
    Problem problem;
    worker->nvml.pid = UNKNOWN;
    return trace_start(&worker->nvml, CUDART_VERSION / 1000, &problem) ||
           reply_fail(&worker->reply, STATUS_SKIPPED, "%s", problem.text);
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
    case REQUEST_LOAD_NCCL:
    case REQUEST_LOAD_NVSHMEM:
        load_library(worker);
        break;
    case REQUEST_UNIQUE_ID:
        if (worker->request.step.kind == STEP_NVSHMEM_INIT)
            nvshmem_make_id(&worker->nvshmem, reply);
        else if (worker->nccl.library)
            NCCL(worker, GetUniqueId, &reply->id);
        break;
    case REQUEST_STEP:
        run_step(worker);
        break;
    case REQUEST_FIND_SELF:
        nvml_find_self(&worker->nvml, (DeviceAllocator){allocate, release}, worker->request.lane);
        reply->nvml_pid = worker->nvml.pid;
        break;
    case REQUEST_SAMPLE:
        take_sample(worker);
        break;
    case REQUEST_TRACE:
        start_tracing(worker);
        break;
    case REQUEST_WEIGH_PRINTF:
        reply->status =
            printf_support_weigh(&worker->nvml, &reply->calls) ? STATUS_OK : STATUS_SKIPPED;
        break;
    case REQUEST_NEXT_CALLS:
        reply->status = trace_next(&reply->calls) ? STATUS_OK : STATUS_SKIPPED;
        break;
    }
}
