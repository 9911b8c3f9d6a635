/* Goes through what each rank did, and finds the steps that ranks have in common. */
#include "replay/parts.h"

#include "base/lists.h"

/* With more distinct calls than this, their sizes are rounded. */
#define MOST_DISTINCT_CALLS 200

typedef struct {
    Replay *replay;
    GPtrArray *distinct;     /* one of each ReplayStep */
    GHashTable *occurrences; /* from each of those, to a GPtrArray of its JobSteps */
    guint serial;
    int calls; /* distinct ones, outside graphs */
} Timeline;

/* The rank being read. */
typedef struct {
    Timeline *timeline;
    const Holder *holder;
    GArray *arrivals;
    GHashTable *counts;   /* of each list of occurrences, and of each ReplayComm in its graphs */
    GPtrArray **captures; /* by call: its occurrences */
    JobStep **graphs;     /* by the process's numbers: the capture of each */
} Rank;

/* The list starts with one JobStep. */
static GPtrArray *occurrences_of(Timeline *timeline, ReplayStep step)
{
    GPtrArray *list = g_hash_table_lookup(timeline->occurrences, &step);
    if (!list) {
        list = owning_array_new();
        g_ptr_array_add(list, NEW(JobStep, .step = step));
        g_hash_table_insert(timeline->occurrences, replay_steps_add(timeline->distinct, step),
                            list);
    }
    return list;
}

static JobStep *only_occurrence(Timeline *timeline, ReplayStep step)
{
    return occurrences_of(timeline, step)->pdata[0];
}

/* Returns how often the rank had had it before. */
static int count(const Rank *rank, gpointer what)
{
    int before = GPOINTER_TO_INT(g_hash_table_lookup(rank->counts, what));
    g_hash_table_insert(rank->counts, what, GINT_TO_POINTER(before + 1));
    return before;
}

static JobStep *next_occurrence(const Rank *rank, GPtrArray *list)
{
    guint nth = count(rank, list);
    if (nth == list->len) {
        JobStep next = {.step = ((const JobStep *)list->pdata[0])->step, .nth = nth};
        g_ptr_array_add(list, g_memdup2(&next, sizeof next));
    }
    return list->pdata[nth];
}

/* Only the first time counts, as a call may come up again in another group or rounded alike. */
static void arrive(const Rank *rank, JobStep *step, int64_t time_us)
{
    if (step->last_rank == rank->holder)
        return;
    step->last_rank = rank->holder;
    step->ranks++;
    g_array_append_vals(rank->arrivals, &(Arrival){time_us, step}, 1);
}

/*
 * A call has the earliest time of any rank, as NCCL keeps what that allocates. Any other step has
 * the latest, so that what all ranks made and ended in turn does not overlap.
 */
static void make(const Rank *rank, JobStep *step, int64_t time_us, int64_t replay_us)
{
    int64_t job_us = rank->holder->process->start_us + time_us;
    bool is_call = step->step.kind == STEP_COLLECTIVE;
    if (is_call && step->serial) {
        step->job_us = MIN(step->job_us, job_us);
        step->replay_us = MIN(step->replay_us, replay_us);
    } else {
        step->job_us = MAX(step->job_us, job_us);
        step->replay_us = MAX(step->replay_us, replay_us);
    }
    if (!step->serial) {
        step->serial = ++rank->timeline->serial;
        rank->timeline->calls += is_call;
    }
    arrive(rank, step, time_us);
}

static void add_call(const Rank *rank, const Event *event)
{
    const RecordedCall *call = process_call(rank->holder->process, event->number);
    g_autoptr(GPtrArray) made = replay_steps_new();
    g_autoptr(GPtrArray) received = replay_steps_new();
    translate_call(rank->timeline->replay, rank->holder, call, made, received);
    for (guint i = 0; i < made->len; i++) {
        JobStep *step = only_occurrence(rank->timeline, *(ReplayStep *)made->pdata[i]);
        step->step.times = MAX(step->step.times, call->made);
        make(rank, step, event->time_us, event->replay_us);
    }
    for (guint i = 0; i < received->len; i++)
        arrive(rank, only_occurrence(rank->timeline, *(ReplayStep *)received->pdata[i]),
               event->time_us);
}

static void count_graph(const Rank *rank, const JobStep *capture)
{
    g_autoptr(GPtrArray) comms = g_ptr_array_new();
    replay_step_collect_comms(&capture->step, comms);
    FOR_EACH (ReplayComm, comm, comms) {
        int own = count(rank, comm) + 1;
        comm->most_graphs = MAX(comm->most_graphs, own);
        comm->graphs += capture->ranks == 1;
    }
}

static void add_capture(const Rank *rank, const Event *event)
{
    const Process *process = rank->holder->process;
    int call = g_array_index(process->graphs, int, event->number);
    if (!rank->captures[call]) {
        g_autoptr(GPtrArray) steps =
            translate_capture(rank->timeline->replay, rank->holder, process_call(process, call));
        if (!steps)
            return;
        rank->captures[call] =
            occurrences_of(rank->timeline, (ReplayStep){.kind = STEP_CAPTURE, .steps = steps});
    }
    JobStep *capture = next_occurrence(rank, rank->captures[call]);
    rank->graphs[event->number] = capture;
    make(rank, capture, event->time_us, event->replay_us);
    count_graph(rank, capture);
}

static void add_graph_event(const Rank *rank, const Event *event)
{
    JobStep *capture = rank->graphs[event->number];
    if (!capture)
        return;
    if (event->kind == EVENT_LAUNCH) {
        capture->is_launched = true;
        return;
    }
    if (!capture->graph_destroy) {
        /* This list only owns them. */
        GPtrArray *all = occurrences_of(rank->timeline, (ReplayStep){.kind = STEP_GRAPH_DESTROY});
        JobStep end = {.step.kind = STEP_GRAPH_DESTROY, .capture = capture};
        capture->graph_destroy = g_memdup2(&end, sizeof end);
        g_ptr_array_add(all, capture->graph_destroy);
    }
    make(rank, capture->graph_destroy, event->time_us, event->replay_us);
}

static void add_comm_event(const Rank *rank, const Event *event)
{
    Timeline *timeline = rank->timeline;
    const Member *member = process_member(rank->holder->process, event->number);
    ReplayComm *comm = translate_member(timeline->replay, member);
    if (!comm || member->holder != rank->holder)
        return;
    if (event->kind == EVENT_SUSPEND || event->kind == EVENT_RESUME) {
        ReplayStep step = {.kind = event->kind == EVENT_SUSPEND ? STEP_SUSPEND : STEP_RESUME,
                           .comm = comm};
        make(rank, next_occurrence(rank, occurrences_of(timeline, step)), event->time_us,
             event->replay_us);
    } else if (communicator_has_ended(member->whole)) {
        JobStep *end = only_occurrence(timeline, (ReplayStep){.kind = STEP_DESTROY, .comm = comm});
        end->step.kind = event->kind == EVENT_ABORT ? STEP_ABORT : STEP_DESTROY;
        make(rank, end, event->time_us, event->replay_us);
    } else {
        omission_add(timeline->replay->left_out,
                     "Only some ranks ended %s, and the replay keeps it on all.", comm->name);
    }
}

/* Returns its Arrivals. */
static GArray *add_rank(Timeline *timeline, const Holder *holder)
{
    const Process *process = holder->process;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autofree GPtrArray **captures = g_new0(GPtrArray *, process->calls->len);
    g_autofree JobStep **graphs = g_new0(JobStep *, process->graphs->len);
    GArray *arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));
    Rank rank = {timeline, holder, arrivals, counts, captures, graphs};
    for (int i = 1; i < (int)process->members->len; i++) {
        const Member *member = process_member(process, i);
        ReplayComm *comm = translate_member(timeline->replay, member);
        if (comm && member->holder == holder)
            make(&rank,
                 only_occurrence(timeline, (ReplayStep){.kind = comm->made_by, .comm = comm}),
                 member->time_us, member->whole->family->start_us);
    }
    FOR_EACH_IN (const Event, event, process->events) {
        if (event->kind == EVENT_CALL)
            add_call(&rank, event);
        else if (event->kind == EVENT_GRAPH)
            add_capture(&rank, event);
        else if (event->kind == EVENT_LAUNCH || event->kind == EVENT_GRAPH_DESTROY)
            add_graph_event(&rank, event);
        else
            add_comm_event(&rank, event);
    }
    return arrivals;
}

static void note_different_graphs(const Replay *replay)
{
    FOR_EACH (const ReplayComm, comm, replay->comms) {
        if (comm->graphs > comm->most_graphs)
            omission_add(replay->left_out,
                         "The ranks of %s captured different graphs. Each has all %d in the "
                         "replay, and had at most %d.",
                         comm->name, comm->graphs, comm->most_graphs);
    }
}

Replay *replay_of_job(const Recording *recording, int size_bits)
{
    g_autoptr(Replay) replay = replay_new(size_bits);
    g_autoptr(GPtrArray) distinct = replay_steps_new();
    g_autoptr(GHashTable) occurrences = lists_new(replay_step_hash, replay_steps_equal, NULL);
    Timeline timeline = {replay, distinct, occurrences, 0, 0};
    translate_comms(replay, recording);

    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < recording->holders->len; i++) {
        g_ptr_array_add(arrivals, add_rank(&timeline, recording->holders->pdata[i]));
        if (timeline.calls > MOST_DISTINCT_CALLS && size_bits > 1)
            return NULL;
    }
    note_different_graphs(replay);
    g_autoptr(GPtrArray) order = order_steps(arrivals);
    drop_graph_cycles(order, replay->left_out);
    replay_add_in_order(replay, order);
    return g_steal_pointer(&replay);
}
