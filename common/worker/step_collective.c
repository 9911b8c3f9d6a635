/* Steps that run a collective directly on the stream. */
#include "worker/collective.h"
#include "worker/steps.h"

#define WARM_UP_CALLS 2

bool step_collective(Worker *worker, const Step *step)
{
    return worker_has_comm(worker, step->comm) && collective_prepare(worker, step) &&
           collective_enqueue(worker, step, step->calls) && collective_check(worker, step);
}

bool step_bandwidth(Worker *worker, const Step *step)
{
    /* The warm-up also brings the ranks into step, so that none times its wait for another. */
    if (!worker_has_comm(worker, step->comm) || !collective_prepare(worker, step) ||
        !collective_enqueue(worker, step, WARM_UP_CALLS) || !worker_wait(worker))
        return false;
    double start_s = worker_clock_s();
    if (!collective_enqueue(worker, step, step->calls) || !worker_wait(worker))
        return false;
    double call_s = (worker_clock_s() - start_s) / step->calls;

    /* All-reduce bus bandwidth as nccl-tests defines it: size / time x 2 (n - 1) / n. */
    double ranks = worker->request.ranks;
    double bus_bytes = (double)step->bytes * 2 * (ranks - 1) / ranks;
    worker->reply.step.bus_bytes_per_s = (int64_t)(bus_bytes / call_s);
    return collective_check(worker, step);
}
