/* The stand-in CUDA runtime's streams and graphs. Work runs at once, unless it is being captured.
 */
#include "standin.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#define UPLOADED_GRAPH_BYTES (2 * MIB)

/* Each place where a kernel of the user's comes before other work. */
#define CROSSING_BYTES (MIB / 2)

/* An executable shares it with its graph. */
struct CUgraph_st {
    Work *work;
    int count, users;
};

struct CUgraphExec_st {
    cudaGraph_t graph;
    void *memory, *crossings;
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

void stream_add(cudaStream_t stream, Work work)
{
    cudaGraph_t graph = stream->capturing;
    if (!graph) {
        work.function(work.data);
        return;
    }
    work.data = memcpy(malloc(work.size), work.data, work.size);
    Work *more = realloc(graph->work, (graph->count + 1) * sizeof work);
    if (!more)
        abort();
    graph->work = more;
    graph->work[graph->count++] = work;
}

/* What a graph allocates comes from a pool, which grows at a launch and never shrinks. */
static struct {
    size_t used, size;
} pool;

static void use_pool(void *data)
{
    void *memory = NULL;
    pool.used += *(size_t *)data;
    if (pool.used > pool.size)
        driver_allocate(driver_in_worker("cuGraphUpload"), &memory, pool.used - pool.size);
    pool.size = pool.used > pool.size ? pool.used : pool.size;
}

/* No one reads such memory, so its size serves as its address. */
cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    memcpy(devPtr, &size, sizeof size);
    stream_add(hStream, (Work){use_pool, &size, sizeof size, false});
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    size_t less = -(uintptr_t)devPtr;
    stream_add(hStream, (Work){use_pool, &less, sizeof less, false});
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    stream->capturing = calloc(1, sizeof *stream->capturing);
    stream->capturing->users = 1;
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
    graph->users++;
    size_t bytes = 0;
    for (int i = 1; i < graph->count; i++)
        bytes += graph->work[i - 1].is_kernel && !graph->work[i].is_kernel ? CROSSING_BYTES : 0;
    return bytes && standin_number("NCCL_GRAPH_MIXING_SUPPORT", 1)
               ? driver_allocate(driver_in_worker("cuGraphUpload"), &(*pGraphExec)->crossings,
                                 bytes)
               : cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo *resultInfo)
{
    (void)resultInfo;
    if (hGraph->count != hGraphExec->graph->count)
        return cudaErrorGraphExecUpdateFailure;
    cudaGraphDestroy(hGraphExec->graph);
    hGraphExec->graph = hGraph;
    hGraph->users++;
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    (void)stream;
    if (*standin_fault("cudaGraphUpload"))
        return cudaErrorUnknown;
    return driver_allocate(driver_in_worker("cuGraphUpload"), &graphExec->memory,
                           UPLOADED_GRAPH_BYTES);
}

/* `idle` is a launch that does nothing, and says that all is well. */
cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    const char *fault = standin_fault("cudaGraphLaunch");
    for (int i = 0; i < graphExec->graph->count && !*fault; i++)
        stream_add(stream, graphExec->graph->work[i]);
    return *fault && strcmp(fault, "idle") != 0 ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    cudaFree(graphExec->memory);
    cudaFree(graphExec->crossings);
    cudaGraphDestroy(graphExec->graph);
    free(graphExec);
    return *standin_fault("cudaGraphExecDestroy") ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    if (--graph->users)
        return cudaSuccess;
    for (int i = 0; i < graph->count; i++)
        free(graph->work[i].data);
    free(graph->work);
    free(graph);
    return cudaSuccess;
}

cudaGraph_t graph_add_child(cudaGraph_t parent, cudaGraph_t child)
{
    struct CUstream_st stream = {parent};
    if (!parent)
        cudaStreamBeginCapture(&stream, cudaStreamCaptureModeThreadLocal);
    for (int i = 0; child && i < child->count; i++)
        stream_add(&stream, child->work[i]);
    return stream.capturing;
}
