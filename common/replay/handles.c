/*
 * Names the communicators and graphs, and makes each step valid after those before it. What is made
 * alike in each round of a loop gets one name, so that the loop can be folded.
 */
#include "replay/parts.h"

/* The graphs that captured the same steps. */
typedef struct {
    int number;
    int live;
    GPtrArray *comms; /* that the live ones use */
} GraphName;

typedef struct {
    GPtrArray *steps;
    GPtrArray *live;       /* communicators, in the order in which they were made */
    GPtrArray *ended;      /* communicators whose names are free */
    GHashTable *suspended; /* communicators */
    GPtrArray *graphs;     /* of GraphName, by number */
    GHashTable *graph_of;  /* from a capture */
} Handles;

static void graph_name_free(gpointer graph)
{
    g_ptr_array_unref(((GraphName *)graph)->comms);
    g_free(graph);
}

static void resume(const Handles *handles, ReplayComm *comm)
{
    if (g_hash_table_remove(handles->suspended, comm))
        replay_steps_add(handles->steps, (ReplayStep){.kind = STEP_RESUME, .comm = comm});
}

static void create(const Handles *handles, const ReplayStep *step)
{
    for (guint i = 0; i < handles->ended->len; i++) {
        const ReplayComm *ended = handles->ended->pdata[i];
        if (replay_comms_alike(ended, step->comm)) {
            step->comm->name = ended->name;
            g_ptr_array_remove_index(handles->ended, i);
            break;
        }
    }
    g_ptr_array_add(handles->live, step->comm);
    resume(handles, step->comm->parent);
    replay_steps_add(handles->steps, *step);
}

static void capture(const Handles *handles, JobStep *step)
{
    GraphName *graph = g_hash_table_lookup(handles->graph_of, &step->step);
    if (!graph) {
        graph = NEW(GraphName, (int)handles->graphs->len + 1, 0, g_ptr_array_new());
        g_ptr_array_add(handles->graphs, graph);
        g_hash_table_insert(handles->graph_of, &step->step, graph);
    }
    if (graph->live++ == 0)
        g_ptr_array_set_size(graph->comms, 0);
    replay_step_collect_comms(&step->step, graph->comms);
    replay_steps_add(handles->steps, step->step)->graph = graph->number;
    if (step->is_launched)
        replay_steps_add(handles->steps, (ReplayStep){.kind = STEP_LAUNCH, .graph = graph->number});
}

static void destroy_graph(const Handles *handles, GraphName *graph)
{
    graph->live--;
    replay_steps_add(handles->steps,
                     (ReplayStep){.kind = STEP_GRAPH_DESTROY, .graph = graph->number});
}

/* One that went with its communicator is gone, though a later graph may have its name. */
static void end_graph(const Handles *handles, const ReplayStep *capture)
{
    g_autoptr(GPtrArray) comms = g_ptr_array_new();
    replay_step_collect_comms(capture, comms);
    GraphName *graph = g_hash_table_lookup(handles->graph_of, capture);
    bool is_live = graph && graph->live;
    for (guint i = 0; is_live && i < comms->len; i++)
        is_live = g_ptr_array_find(graph->comms, comms->pdata[i], NULL);
    if (is_live)
        destroy_graph(handles, graph);
}

static void end_comm(const Handles *handles, const ReplayStep *step)
{
    /* NCCL would wait for these for ever. */
    FOR_EACH (GraphName, graph, handles->graphs) {
        while (graph->live && g_ptr_array_find(graph->comms, step->comm, NULL))
            destroy_graph(handles, graph);
    }
    g_ptr_array_remove(handles->live, step->comm);
    g_ptr_array_add(handles->ended, step->comm);
    replay_steps_add(handles->steps, *step);
}

static void use(const Handles *handles, JobStep *step)
{
    g_autoptr(GPtrArray) comms = g_ptr_array_new();
    replay_step_collect_comms(&step->step, comms);
    for (guint i = 0; i < comms->len; i++)
        resume(handles, comms->pdata[i]);
    if (step->step.kind == STEP_CAPTURE)
        capture(handles, step);
    else if (step->step.kind != STEP_RESUME)
        replay_steps_add(handles->steps, step->step);
}

void replay_add_in_order(Replay *replay, const GPtrArray *order)
{
    g_autoptr(GPtrArray) live = g_ptr_array_new();
    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    g_autoptr(GHashTable) suspended = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func(graph_name_free);
    g_autoptr(GHashTable) graph_of = g_hash_table_new(replay_step_hash, replay_steps_equal);
    const Handles handles = {replay->steps, live, ended, suspended, graphs, graph_of};
    FOR_EACH (JobStep, step, order) {
        StepKind kind = step->step.kind;
        if (step->is_dropped)
            continue;
        if (step_kind_makes_comm(kind))
            create(&handles, &step->step);
        else if (kind == STEP_DESTROY || kind == STEP_ABORT)
            end_comm(&handles, &step->step);
        else if (kind == STEP_GRAPH_DESTROY)
            end_graph(&handles, &step->capture->step);
        else if (kind != STEP_SUSPEND)
            use(&handles, step);
        else if (g_hash_table_add(suspended, step->step.comm))
            replay_steps_add(replay->steps, step->step);
    }
    /* What each holds is told by what its end frees, so those that the job left end too. */
    while (live->len)
        end_comm(&handles, &(ReplayStep){.kind = STEP_DESTROY, .comm = live->pdata[live->len - 1]});
}
