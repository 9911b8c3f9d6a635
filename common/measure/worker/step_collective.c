/* Steps that run ops directly on the stream. */
#include "measure/worker/collective.h"

#define WARM_UP_CALLS 2

bool step_collective(Worker *worker, const Step *step)
{
    OpList ops = worker_ops(worker, step);
    return ops_can_run(worker, ops) && ops_prepare(worker, ops) && ops_enqueue(worker, ops) &&
           ops_check(worker, ops);
}

bool step_compute(Worker *worker, const Step *step)
{
    return step_collective(worker, step);
}

bool step_bandwidth(Worker *worker, const Step *step)
{
    OpList ops = worker_ops(worker, step);
    /* The warm-up also brings the ranks into step, so that none times its wait for another. */
    Op warm_up = *ops.first;
    warm_up.calls = WARM_UP_CALLS;
    if (!ops_can_run(worker, ops) || !ops_prepare(worker, ops) ||
        !ops_enqueue(worker, (OpList){&warm_up, &warm_up + 1}) || !worker_wait(worker))
        return false;
    double start_s = worker_clock_s();
    if (!ops_enqueue(worker, ops) || !worker_wait(worker))
        return false;
    double call_s = (worker_clock_s() - start_s) / ops.first->calls;

    /* All-reduce bus bandwidth as nccl-tests defines it: size / time x 2 (n - 1) / n. */
    double ranks = worker->request.ranks;
    double bus_bytes = (double)ops.first->bytes * 2 * (ranks - 1) / ranks;
    worker->reply.step.bus_bytes_per_s = (int64_t)(bus_bytes / call_s);
    return ops_check(worker, ops);
}
