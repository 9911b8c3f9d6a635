/* Steps that run ops directly on the stream. */
#include "measure/worker/collective.h"
#include "measure/worker/steps.h"

#define WARM_UP_CALLS 2

bool step_collective(Worker *worker, const Step *step)
{
    return ops_can_run(worker, step) && ops_prepare(worker, step) && ops_enqueue(worker, step) &&
           ops_check(worker, step);
}

bool step_bandwidth(Worker *worker, const Step *step)
{
    /* The warm-up also brings the ranks into step, so that none times its wait for another. */
    Step warm_up = *step;
    warm_up.ops[0].calls = WARM_UP_CALLS;
    if (!ops_can_run(worker, step) || !ops_prepare(worker, step) ||
        !ops_enqueue(worker, &warm_up) || !worker_wait(worker))
        return false;
    double start_s = worker_clock_s();
    if (!ops_enqueue(worker, step) || !worker_wait(worker))
        return false;
    double call_s = (worker_clock_s() - start_s) / step->ops[0].calls;

    /* All-reduce bus bandwidth as nccl-tests defines it: size / time x 2 (n - 1) / n. */
    double ranks = worker->request.ranks;
    double bus_bytes = (double)step->ops[0].bytes * 2 * (ranks - 1) / ranks;
    worker->reply.step.bus_bytes_per_s = (int64_t)(bus_bytes / call_s);
    return ops_check(worker, step);
}
