/* Steps that capture, launch and destroy CUDA graphs. */
#include "measure/worker/collective.h"
#include "measure/worker/steps.h"

static bool exists(Worker *worker, const Graph *graph)
{
    return graph->executable ||
           reply_fail(&worker->reply, STATUS_SKIPPED, "the capture of its graph was skipped");
}

bool step_capture(Worker *worker, const Step *step)
{
    Reply *reply = &worker->reply;
    Graph *graph = &worker->graphs[step->graph];
    graph->capture = *step;
    /* Thread-local, so that NCCL's and the emulated HCA's threads may go on using CUDA. */
    return ops_can_run(worker, step) &&
           CUDA(reply, cudaStreamBeginCapture, worker->stream, cudaStreamCaptureModeThreadLocal) &&
           ops_enqueue(worker, step) &&
           CUDA(reply, cudaStreamEndCapture, worker->stream, &graph->graph) &&
           CUDA(reply, cudaGraphInstantiateWithFlags, &graph->executable, graph->graph, 0);
}

bool step_upload(Worker *worker, const Step *step)
{
    for (int i = 0; i < step->graphs; i++) {
        const Graph *graph = &worker->graphs[step->graph + i];
        if (!exists(worker, graph) ||
            !CUDA(&worker->reply, cudaGraphUpload, graph->executable, worker->stream))
            return false;
    }
    return true;
}

bool step_launch(Worker *worker, const Step *step)
{
    const Graph *graph = &worker->graphs[step->graph];
    return exists(worker, graph) && ops_prepare(worker, &graph->capture) &&
           CUDA(&worker->reply, cudaGraphLaunch, graph->executable, worker->stream) &&
           ops_check(worker, &graph->capture);
}

bool step_graph_destroy(Worker *worker, const Step *step)
{
    for (int i = 0; i < step->graphs; i++) {
        Graph *graph = &worker->graphs[step->graph + i];
        if (!exists(worker, graph) ||
            !CUDA(&worker->reply, cudaGraphExecDestroy, graph->executable) ||
            !CUDA(&worker->reply, cudaGraphDestroy, graph->graph))
            return false;
        *graph = (Graph){0};
    }
    return true;
}
