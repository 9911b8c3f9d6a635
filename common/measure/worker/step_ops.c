/* Steps that run ops: directly on the stream, or through CUDA graphs. */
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

static bool exists(Worker *worker, const Graph *graph)
{
    return graph->executable ||
           worker_fail(worker, STATUS_SKIPPED, "the capture of its graph" NOTE_NEEDS_SKIPPED);
}

static bool capture(Worker *worker, OpList ops, cudaGraph_t *captured)
{
    /* Thread-local, so that NCCL's and the emulated HCA's threads may go on using CUDA. */
    return ops_can_run(worker, ops) &&
           CUDA(worker, cudaStreamBeginCapture, worker->stream, cudaStreamCaptureModeThreadLocal) &&
           ops_enqueue(worker, ops) && CUDA(worker, cudaStreamEndCapture, worker->stream, captured);
}

/* As PyTorch does, it keeps only the executable, and frees at a launch what the last one left. */
bool step_capture(Worker *worker, const Step *step)
{
    Graph *graph = &worker->graphs[step->graph];
    cudaGraph_t captured = NULL;
    unsigned long long flags = 0;
    graph->ops = worker_ops(worker, step);
    for (const Op *op = graph->ops.first; op < graph->ops.end; op++)
        flags |= op->kind == OP_ALLOC ? cudaGraphInstantiateFlagAutoFreeOnLaunch : 0;
    return capture(worker, graph->ops, &captured) &&
           CUDA(worker, cudaGraphInstantiateWithFlags, &graph->executable, captured, flags) &&
           CUDA(worker, cudaGraphDestroy, captured);
}

bool step_graph_update(Worker *worker, const Step *step)
{
    Graph *graph = &worker->graphs[step->graph];
    cudaGraph_t captured = NULL;
    cudaGraphExecUpdateResultInfo outcome;
    if (!exists(worker, graph) || !capture(worker, worker_ops(worker, step), &captured))
        return false;
    graph->ops = worker_ops(worker, step);
    return CUDA(worker, cudaGraphExecUpdate, graph->executable, captured, &outcome) &&
           CUDA(worker, cudaGraphDestroy, captured);
}

bool step_upload(Worker *worker, const Step *step)
{
    for (int i = 0; i < step->graphs; i++) {
        const Graph *graph = &worker->graphs[step->graph + i];
        if (!exists(worker, graph) ||
            !CUDA(worker, cudaGraphUpload, graph->executable, worker->stream))
            return false;
    }
    return true;
}

bool step_launch(Worker *worker, const Step *step)
{
    const Graph *graph = &worker->graphs[step->graph];
    return exists(worker, graph) && ops_prepare(worker, graph->ops) &&
           CUDA(worker, cudaGraphLaunch, graph->executable, worker->stream) &&
           ops_check(worker, graph->ops);
}

bool step_graph_destroy(Worker *worker, const Step *step)
{
    for (int i = 0; i < step->graphs; i++) {
        Graph *graph = &worker->graphs[step->graph + i];
        if (!exists(worker, graph) || !CUDA(worker, cudaGraphExecDestroy, graph->executable))
            return false;
        *graph = (Graph){0};
    }
    return true;
}
