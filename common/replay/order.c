/*
 * Puts the steps of all ranks in one order. Each rank's own order comes first, and the clocks only
 * choose among the steps that all of their ranks have reached.
 *
 * Ranks may disagree, as when two pairs of one family first made two calls in opposite orders. Then
 * a step goes ahead of some of its ranks. One that ends a communicator or a graph never does.
 */
#include "replay/parts.h"

#include "base/sort.h"

/* A rank has reached the steps before `next`, and waits for none before `open`. */
typedef struct {
    GArray *arrivals;
    guint open, next;
} Progress;

static bool is_end(const JobStep *step)
{
    StepKind kind = step->step.kind;
    return kind == STEP_DESTROY || kind == STEP_ABORT || kind == STEP_GRAPH_DESTROY;
}

static bool is_init_beside_call(const ReplayStep *init, const ReplayStep *call)
{
    return step_kind_makes_comm(init->kind) && replay_step_is_call(call) &&
           init->comm != call->comm;
}

/*
 * Whether a rank need not wait for the one before it comes to the other. That holds for the sends
 * of one NCCL group, and where no peak can depend on it: for two ends, or an init and a call.
 */
static bool need_not_wait(const Arrival *first, const Arrival *second)
{
    const ReplayStep *a = &first->step->step;
    const ReplayStep *b = &second->step->step;
    if (first->step->position)
        return true;
    if (a->op.kind == OP_SEND && b->op.kind == OP_SEND)
        return first->time_us == second->time_us;
    return (is_end(first->step) && is_end(second->step)) || is_init_beside_call(a, b) ||
           is_init_beside_call(b, a);
}

/* Moves on as far as the placed steps let it. `waiting` gets those that it is first to reach. */
static void advance(Progress *rank, GPtrArray *waiting)
{
    const Arrival *all = (const Arrival *)(void *)rank->arrivals->data;
    for (; rank->next < rank->arrivals->len; rank->next++) {
        while (rank->open < rank->next && all[rank->open].step->position)
            rank->open++;
        const Arrival *next = &all[rank->next];
        if (rank->open < rank->next &&
            !(need_not_wait(&all[rank->open], next) && need_not_wait(next - 1, next)))
            return;
        if (next->step->reached++ == 0)
            g_ptr_array_add(waiting, next->step);
    }
}

static JobStep *earlier_of(JobStep *known, JobStep *step)
{
    if (!known)
        return step;
    if (known->replay_us == step->replay_us)
        return known->serial < step->serial ? known : step;
    return known->replay_us < step->replay_us ? known : step;
}

/* NULL if all are ends that some rank has yet to reach. */
static JobStep *choose(const GPtrArray *waiting)
{
    JobStep *ready = NULL;
    JobStep *partly_reached = NULL;
    FOR_EACH (JobStep, step, waiting) {
        if (step->reached == step->ranks)
            ready = earlier_of(ready, step);
        else if (!is_end(step))
            partly_reached = earlier_of(partly_reached, step);
    }
    if (!ready)
        return partly_reached;
    /* Aligned clocks can put an end before what other ranks really did earlier. */
    JobStep *overtaken = NULL;
    for (guint i = 0; is_end(ready) && i < waiting->len; i++) {
        JobStep *step = waiting->pdata[i];
        if (step->reached == step->ranks && !is_end(step) && step->job_us < ready->job_us)
            overtaken = earlier_of(overtaken, step);
    }
    return overtaken ? overtaken : ready;
}

GPtrArray *order_steps(const GPtrArray *arrivals)
{
    GPtrArray *order = g_ptr_array_new();
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autofree Progress *ranks = g_new0(Progress, arrivals->len);
    for (guint i = 0; i < arrivals->len; i++) {
        ranks[i].arrivals = arrivals->pdata[i];
        g_array_sort(ranks[i].arrivals, compare_int64s);
        advance(&ranks[i], waiting);
    }
    while (waiting->len) {
        JobStep *step = choose(waiting);
        if (step) {
            g_ptr_array_remove_fast(waiting, step);
            g_ptr_array_add(order, step);
            step->position = order->len;
            /* A receive with no send, or the end of a graph that another rank kept. */
            step->is_dropped =
                !step->serial || (step->capture && step->capture->ranks > step->ranks);
        }
        for (guint i = 0; i < arrivals->len; i++) {
            /* With no step, the ranks wait for each other's ends, so they go on without them. */
            if (!step)
                ranks[i].open = ranks[i].next;
            advance(&ranks[i], waiting);
        }
    }
    return order;
}
