/* Serves each request of the supervisor's. */
#include "measure/worker/worker.h"

#include "model/recording.h"
#include "sensors/host.h"
#include "sensors/symbols.h"

#include <stdlib.h>
#include <string.h>

/* Its sample is all that it is for. */
bool step_cycle(Worker *worker, const Step *step)
{
    (void)worker;
    (void)step;
    return true;
}

#define STEP_FUNCTION(constant, word, ...) step_##word,
static bool (*const step_functions[])(Worker *, const Step *) = {STEP_KIND_TABLE(STEP_FUNCTION)};

static void run_step(Worker *worker)
{
    const Step *step = &worker->request.step;
    double start_s = worker_clock_s();
    worker->reply.step.bus_bytes_per_s = UNKNOWN;
    if (step_functions[step->kind](worker, step) && worker_wait(worker) &&
        (!worker->reserve_stack ||
         worker_check_cuda(worker, "cuCtxSetLimit", worker->reserve_stack())))
        worker_check_cuda(worker, "cudaDeviceSynchronize", cudaDeviceSynchronize());
    worker->reply.step.seconds = worker_clock_s() - start_s;
}

static void take_sample(Worker *worker)
{
    Sample *sample = &worker->reply.sample;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    size_t stack_bytes = 0;
    if (!CUDA(worker, cudaMemGetInfo, &free_bytes, &total_bytes) ||
        !CUDA(worker, cudaDeviceGetLimit, &stack_bytes, cudaLimitStackSize))
        return;
    worker->free_bytes = (int64_t)free_bytes;
    sample->device_used_bytes = (int64_t)(total_bytes - free_bytes);
    sample->device_total_bytes = (int64_t)total_bytes;
    sample->stack_limit_bytes = (int64_t)stack_bytes;
    nvml_sample(&worker->nvml, sample);
    host_sample(sample);
    RecorderMark *mark = NULL;
    if (getenv(RECORDER_STEPS) && symbol_bind(RTLD_DEFAULT, RECORDER_MARK, &mark))
        mark(worker->nvml.pid);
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

void worker_serve(Worker *worker)
{
    Reply *reply = &worker->reply;
    memset(reply, 0, sizeof *reply);
    switch (worker->request.kind) {
    case REQUEST_GPUS:
        nvml_load(&worker->nvml);
        gpus_list(worker);
        break;
    case REQUEST_LOAD_NCCL:
    case REQUEST_LOAD_NVSHMEM:
        library_load(worker);
        break;
    case REQUEST_UNIQUE_ID:
        if (worker->request.step.kind == STEP_NVSHMEM_INIT)
            nvshmem_make_id(worker);
        else if (worker->nccl.version_code)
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
    case REQUEST_WEIGH_PRINTF:
        reply->printf_cost = kernel_weigh_printf(worker);
        break;
    }
}
