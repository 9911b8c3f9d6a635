/* CUDA graphs: what each captured of NCCL, its first launch, and its end. */
#include "recorder.h"

#include <stdlib.h>

typedef struct {
    int streams; /* that have begun a capture and not ended it */
    bool has_nccl;
    Sequence calls;
} Capture;

/* NCCL keeps what it captured until the graph and all of its executables are gone. */
typedef struct {
    int number, users;
} Graph;

/* A CUgraph or a CUgraphExec. */
typedef struct {
    uint64_t handle;
    Graph *graph; /* NULL if it captured nothing of NCCL's */
    bool has_run;
} Holder;

static struct {
    atomic_int capturing;
    Capture captures[MAX_VISIBLE_GPUS];
    Map holders;
    int count;
} graphs;

bool graphs_are_capturing(void)
{
    return atomic_load_explicit(&graphs.capturing, memory_order_relaxed) > 0;
}

bool stream_is_capturing(void *stream)
{
    int status = 0;
    return graphs_are_capturing() &&
           driver()->StreamIsCapturing(stream, &status) == ABI_CU_SUCCESS && status;
}

void capture_add(int gpu, int call)
{
    Capture *capture = gpu == NO_GPU ? NULL : &graphs.captures[gpu];
    if (!capture || !capture->streams)
        return;
    const Sequence *calls = &capture->calls;
    capture->has_nccl |= call != RECORDING_COMPUTE;
    if (call != RECORDING_COMPUTE || !calls->count ||
        calls->calls[calls->count - 1] != RECORDING_COMPUTE)
        sequence_add(&capture->calls, call);
}

/* Locked, as the next two are. */
static void write_event(const char *what, const Graph *graph)
{
    journal_add("%s %lld %d", what, (long long)recorder_time_us(), graph->number);
    journal_end();
}

static void let_go(Graph *graph)
{
    if (graph && --graph->users == 0) {
        write_event("graph_destroy", graph);
        free(graph);
    }
}

static void hold(const void *handle, Graph *graph)
{
    Holder *holder = graph ? map_add(&graphs.holders, (uintptr_t)handle, sizeof *holder) : NULL;
    if (!holder)
        return;
    graph->users++;
    let_go(holder->graph);
    holder->graph = graph;
}

static Word begin_capture(const Call *call)
{
    int gpu = gpu_current();
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS && gpu != NO_GPU) {
        recorder_lock();
        graphs.captures[gpu].streams++;
        graphs.capturing++;
        recorder_unlock();
    }
    return result;
}

static void add_graph(const void *handle, Capture *capture)
{
    int calls = handle && capture->has_nccl ? sequence_close(&capture->calls, "capture") : 0;
    Graph *graph = calls ? malloc(sizeof *graph) : NULL;
    capture->calls.count = 0;
    capture->has_nccl = false;
    if (!graph)
        return;
    *graph = (Graph){++graphs.count, 1};
    journal_add("graph %lld %d %d", (long long)recorder_time_us(), graph->number, calls);
    journal_end();
    hold(handle, graph);
    let_go(graph);
}

/* (stream, &graph). A capture that has failed ends here too. */
static Word end_capture(const Call *call)
{
    int gpu = gpu_current();
    Word result = call_real(call);
    void *const *handle = call->args[1].pointer;
    recorder_lock();
    if (gpu != NO_GPU && graphs.captures[gpu].streams) {
        graphs.captures[gpu].streams--;
        graphs.capturing--;
        add_graph(result.integer == ABI_CU_SUCCESS && handle ? *handle : NULL,
                  &graphs.captures[gpu]);
    }
    recorder_unlock();
    return result;
}

static Word measure(const Call *call)
{
    return gpu_measure(call, OWNER_GRAPHS);
}

static void share(const void *executable, uint64_t graph)
{
    recorder_lock();
    const Holder *holder = map_find(&graphs.holders, graph);
    hold(executable, holder ? holder->graph : NULL);
    recorder_unlock();
}

/* (&executable, graph, ...) */
static Word instantiate(const Call *call)
{
    Word result = measure(call);
    if (result.integer == ABI_CU_SUCCESS)
        share(*(void **)call->args[0].pointer, call->args[1].number);
    return result;
}

/* (executable, graph, ...). Some frameworks do this at every step, so it is not measured. */
static Word update(const Call *call)
{
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS)
        share(call->args[0].pointer, call->args[1].number);
    return result;
}

/* (executable, stream). The first uploads it. */
static Word launch(const Call *call)
{
    recorder_lock();
    Holder *holder = map_add(&graphs.holders, call->args[0].number, sizeof *holder);
    bool is_first = holder && !holder->has_run;
    if (is_first && holder->graph)
        write_event("launch", holder->graph);
    if (is_first)
        holder->has_run = true;
    recorder_unlock();
    if (is_first)
        return measure(call);
    recorder_work++;
    return call_real(call);
}

/* (graph or executable) */
static void forget(const Call *call)
{
    recorder_lock();
    Holder *holder = map_find(&graphs.holders, call->args[0].number);
    if (holder)
        let_go(holder->graph);
    map_remove(&graphs.holders, holder);
    recorder_unlock();
}

static Word destroy(const Call *call)
{
    forget(call);
    return call_real(call);
}

static Word destroy_executable(const Call *call)
{
    forget(call);
    return measure(call);
}

const Hook graph_hooks[] = {
    HOOK("cuStreamBeginCapture*", begin_capture),
    HOOK("cuStreamEndCapture", end_capture),
    HOOK("cuGraphInstantiate*", instantiate),
    HOOK("cuGraphExecUpdate", update),
    HOOK("cuGraphUpload", measure),
    HOOK("cuGraphLaunch", launch),
    HOOK("cuGraphDestroy", destroy),
    HOOK("cuGraphExecDestroy", destroy_executable),
    HOOK("cuDeviceGraphMemTrim", measure),
    {0},
};
