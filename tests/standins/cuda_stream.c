/* The stand-in CUDA runtime's streams and graphs. Work runs at once, unless it is being captured.
 */
#include "standin.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#define UPLOADED_GRAPH_BYTES (2 * MIB)

typedef struct Work {
    cudaHostFn_t function;
    void *data;
    struct Work *next;
} Work;

struct CUgraph_st {
    Work *work;
};

struct CUgraphExec_st {
    cudaGraph_t graph;
    void *memory;
};

struct CUstream_st {
    cudaGraph_t capturing;
};

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    (void)flags;
    *pStream = calloc(1, sizeof **pStream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return stream->capturing ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

/* `stall` is a kernel that never ends. */
cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return *standin_fault("cudaStreamQuery") ? cudaErrorNotReady : cudaStreamSynchronize(stream);
}

cudaError_t cudaDeviceSynchronize(void)
{
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    *pCaptureStatus =
        stream->capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
{
    if (!stream->capturing) {
        fn(userData);
        return cudaSuccess;
    }
    Work **end = &stream->capturing->work;
    while (*end)
        end = &(*end)->next;
    *end = malloc(sizeof **end);
    **end = (Work){fn, userData, NULL};
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    stream->capturing = calloc(1, sizeof *stream->capturing);
    return mode == cudaStreamCaptureModeThreadLocal ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    *pGraph = stream->capturing;
    stream->capturing = NULL;
    return *standin_fault("cudaStreamEndCapture") ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags)
{
    (void)flags;
    *pGraphExec = calloc(1, sizeof **pGraphExec);
    (*pGraphExec)->graph = graph;
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    (void)stream;
    if (*standin_fault("cudaGraphUpload"))
        return cudaErrorUnknown;
    return driver_allocate("cuGraphUpload", &graphExec->memory, UPLOADED_GRAPH_BYTES);
}

/* `idle` is a launch that does nothing, and says that all is well. */
cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    const char *fault = standin_fault("cudaGraphLaunch");
    for (const Work *work = graphExec->graph->work; work && !*fault; work = work->next)
        cudaLaunchHostFunc(stream, work->function, work->data);
    return *fault && strcmp(fault, "idle") != 0 ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    cudaFree(graphExec->memory);
    free(graphExec);
    return *standin_fault("cudaGraphExecDestroy") ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    while (graph->work) {
        Work *done = graph->work;
        graph->work = done->next;
        free(done->data);
        free(done);
    }
    free(graph);
    return cudaSuccess;
}
