#include "graphs.h"

#include "driver.h"
#include "gpus.h"
#include "hooks.h"
#include "journal.h"
#include "map.h"
#include "sequences.h"

#include <stdlib.h>

/* A program that is not position-independent starts at this address. */
#define LOWEST_ADDRESS 0x400000

typedef struct Capture Capture;
struct Capture {
    Capture *earlier; /* of those that are open */
    const void *stream;
    pthread_t thread;
    int gpu;
    bool has_nccl;
    int64_t work; /* the kernels and calls in it */
    Sequence calls;
};

/* NCCL keeps what it captured until the graph, its clones, its parents and their executables go. */
typedef struct {
    int number, users;
} Graph;

/* A CUgraph or a CUgraphExec. */
typedef struct {
    uint64_t handle;
    Graph **graphs; /* the captures in it that have calls of NCCL's */
    int count;
    int64_t work;
    bool has_run;
} GraphHandle;

static struct {
    Capture *latest;
    Map handles;
    int count;
} graphs;

bool stream_is_capturing(void *stream)
{
    int status = 0;
    return gpus_captures && driver()->StreamIsCapturing(stream, &status) == ABI_CU_SUCCESS &&
           status;
}

/*
 * Locked. The link to the latest capture of that GPU, or else of that stream, or NULL. One that
 * this thread began goes first. A call's own stream would not do, as other streams join a capture.
 */
static Capture **find_capture(int gpu, const void *stream)
{
    Capture **found = NULL;
    for (Capture **link = &graphs.latest; *link; link = &(*link)->earlier) {
        if (stream ? (*link)->stream != stream : (*link)->gpu != gpu)
            continue;
        if (pthread_equal((*link)->thread, pthread_self()))
            return link;
        found = found ? found : link;
    }
    return found;
}

/* A thread's own default stream can be NULL. */
static const void *stream_of(const Call *call)
{
    return call->args[0].pointer ? call->args[0].pointer : (const void *)&graphs;
}

void capture_add(int gpu, int call)
{
    Capture **link = find_capture(gpu, NULL);
    if (!link)
        return;
    Capture *capture = *link;
    capture->work++;
    const Sequence *calls = &capture->calls;
    capture->has_nccl |= call != RECORDING_COMPUTE;
    if (call != RECORDING_COMPUTE || !calls->count ||
        calls->calls[calls->count - 1] != RECORDING_COMPUTE)
        sequence_add(&capture->calls, call);
}

/* Locked, as the next four are. */
static void write_event(const char *what, const Graph *graph)
{
    journal_line("%s %lld %d", what, (long long)journal_time_us(), graph->number);
}

static void let_go(Graph *graph)
{
    if (graph && --graph->users == 0) {
        write_event("graph_destroy", graph);
        free(graph);
    }
}

static void hold(GraphHandle *entry, Graph *graph)
{
    Graph **more = realloc(entry->graphs, (entry->count + 1) * sizeof(Graph *));
    if (!more)
        return;
    entry->graphs = more;
    entry->graphs[entry->count++] = graph;
    graph->users++;
}

static void let_all_go(GraphHandle *entry)
{
    for (int i = 0; i < entry->count; i++)
        let_go(entry->graphs[i]);
    free(entry->graphs);
    *entry = (GraphHandle){.handle = entry->handle, .has_run = entry->has_run};
}

static GraphHandle *handle_entry(const void *handle)
{
    return map_add(&graphs.handles, (uintptr_t)handle, sizeof(GraphHandle));
}

/* (stream, ...) */
static Word begin_capture(const Call *call)
{
    int gpu = gpu_current();
    Word result = call_real(call);
    Capture *capture =
        result.integer == ABI_CU_SUCCESS && gpu != NO_GPU ? malloc(sizeof *capture) : NULL;
    if (capture) {
        recorder_lock();
        *capture = (Capture){graphs.latest, stream_of(call), pthread_self(), .gpu = gpu};
        graphs.latest = capture;
        gpus_captures++;
        recorder_unlock();
    }
    return result;
}

static void add_graph(const void *handle, Capture *capture)
{
    int calls = capture->has_nccl ? sequence_close(&capture->calls, "capture") : 0;
    Graph *graph = calls ? malloc(sizeof *graph) : NULL;
    if (graph) {
        *graph = (Graph){++graphs.count, 1};
        journal_line("graph %lld %d %d", (long long)journal_time_us(), graph->number, calls);
    }
    GraphHandle *entry = handle_entry(handle);
    if (entry)
        entry->work += capture->work;
    if (entry && graph)
        hold(entry, graph);
    let_go(graph);
}

/* (stream, &graph). A capture that has failed ends here too. */
static Word end_capture(const Call *call)
{
    Word result = call_real(call);
    void *const *handle = call->args[1].pointer;
    recorder_lock();
    Capture **link = find_capture(NO_GPU, stream_of(call));
    Capture *capture = link ? *link : NULL;
    if (capture) {
        *link = capture->earlier;
        gpus_captures--;
        if (result.integer == ABI_CU_SUCCESS && handle && *handle)
            add_graph(*handle, capture);
        free(capture->calls.calls);
        free(capture);
    }
    recorder_unlock();
    return result;
}

static Word measure(const Call *call)
{
    return measure_call(call, OWNER_GRAPHS);
}

typedef enum { IN_ITS_PLACE, BESIDE_IT } Sharing;

/* Gives a graph or an executable all that another graph holds, as well as its own or instead. */
static void share(const void *handle, const void *graph, Sharing sharing)
{
    recorder_lock();
    const GraphHandle *from = map_find(&graphs.handles, (uintptr_t)graph);
    GraphHandle *entry = from && handle != graph ? handle_entry(handle) : NULL;
    if (entry && sharing == IN_ITS_PLACE)
        let_all_go(entry);
    if (entry)
        entry->work += from->work;
    for (int i = 0; entry && i < from->count; i++)
        hold(entry, from->graphs[i]);
    recorder_unlock();
}

static void forget(const void *handle)
{
    recorder_lock();
    GraphHandle *entry = map_find(&graphs.handles, (uintptr_t)handle);
    if (entry)
        let_all_go(entry);
    map_remove(&graphs.handles, entry);
    recorder_unlock();
}

/* (&executable, graph, ...) */
static Word instantiate(const Call *call)
{
    Word result = measure(call);
    if (result.integer == ABI_CU_SUCCESS)
        share(*(void **)call->args[0].pointer, call->args[1].pointer, IN_ITS_PLACE);
    return result;
}

/* (&clone, graph) */
static Word clone_graph(const Call *call)
{
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS)
        share(*(void **)call->args[0].pointer, call->args[1].pointer, IN_ITS_PLACE);
    return result;
}

/* (executable, graph, ...). Some frameworks do this at every step, so it is not measured. */
static Word update(const Call *call)
{
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS)
        share(call->args[0].pointer, call->args[1].pointer, IN_ITS_PLACE);
    return result;
}

/* (&node, parent, dependencies, their count, child) */
static Word add_child(const Call *call)
{
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS)
        share(call->args[1].pointer, call->args[4].pointer, BESIDE_IT);
    return result;
}

/*
 * (&node, parent, dependencies, their count, &node's parameters). Its second version has the same
 * name, and one more argument before the count. No count is as large as an address.
 */
static Word add_node(const Call *call)
{
    Word result = call_real(call);
    const GraphNode *node = call->args[call->args[4].number >= LOWEST_ADDRESS ? 4 : 5].pointer;
    if (result.integer != ABI_CU_SUCCESS || node->type != ABI_CU_NODE_IS_GRAPH)
        return result;
    share(call->args[1].pointer, node->child, BESIDE_IT);
    if (node->ownership == ABI_CU_CHILD_IS_MOVED)
        forget(node->child);
    return result;
}

/* (executable, stream). Each is the work of all that it holds, and the first uploads it. */
static Word launch(const Call *call)
{
    recorder_lock();
    GraphHandle *entry = handle_entry(call->args[0].pointer);
    bool is_first = entry && !entry->has_run;
    for (int i = 0; is_first && i < entry->count; i++)
        write_event("launch", entry->graphs[i]);
    if (is_first)
        entry->has_run = true;
    int64_t work = entry && entry->work ? entry->work : 1;
    recorder_unlock();
    recorder_work += work;
    return is_first ? measure(call) : call_real(call);
}

/* (graph), and the next (executable) */
static Word destroy(const Call *call)
{
    forget(call->args[0].pointer);
    return call_real(call);
}

static Word destroy_executable(const Call *call)
{
    forget(call->args[0].pointer);
    return measure(call);
}

const Hook graph_hooks[] = {
    HOOK("cuStreamBeginCapture*", begin_capture),
    HOOK("cuStreamEndCapture", end_capture),
    HOOK("cuGraphInstantiate*", instantiate),
    HOOK("cuGraphClone", clone_graph),
    HOOK("cuGraphAddChildGraphNode", add_child),
    HOOK("cuGraphAddNode", add_node),
    HOOK("cuGraphExecUpdate", update),
    HOOK("cuGraphUpload", measure),
    HOOK("cuGraphLaunch", launch),
    HOOK("cuGraphDestroy", destroy),
    HOOK("cuGraphExecDestroy", destroy_executable),
    HOOK("cuDeviceGraphMemTrim", measure),
    {0},
};
