#include "replay/parts.h"

#include <string.h>

static void comm_free(gpointer comm)
{
    g_array_unref(((ReplayComm *)comm)->ranks);
    g_free(comm);
}

Replay *replay_new(int size_bits)
{
    return NEW(Replay, .env = words_new(), .comms = g_ptr_array_new_with_free_func(comm_free),
               .steps = replay_steps_new(), .left_out = string_set_new(),
               .comm_of = g_hash_table_new(NULL, NULL), .size_bits = size_bits);
}

void replay_free(Replay *replay)
{
    g_tree_unref(replay->env);
    g_ptr_array_unref(replay->comms);
    g_ptr_array_unref(replay->steps);
    g_tree_unref(replay->left_out);
    g_hash_table_unref(replay->comm_of);
    g_free(replay);
}

static void step_free(gpointer step)
{
    g_clear_pointer(&((ReplayStep *)step)->steps, g_ptr_array_unref);
    g_free(step);
}

GPtrArray *replay_steps_new(void)
{
    return g_ptr_array_new_with_free_func(step_free);
}

ReplayStep *replay_steps_add(GPtrArray *steps, ReplayStep step)
{
    if (step.steps)
        g_ptr_array_ref(step.steps);
    g_ptr_array_add(steps, g_memdup2(&step, sizeof step));
    return steps->pdata[steps->len - 1];
}

static bool have_one_name(const ReplayComm *a, const ReplayComm *b)
{
    return a == b || (a && b && a->name == b->name);
}

bool replay_comms_alike(const ReplayComm *a, const ReplayComm *b)
{
    return a->made_by == b->made_by && have_one_name(a->parent, b->parent) &&
           a->groups == b->groups && a->stride == b->stride && a->config == b->config &&
           a->ranks->len == b->ranks->len &&
           memcmp(a->ranks->data, b->ranks->data, a->ranks->len * sizeof(int)) == 0;
}

/* NOLINTBEGIN(misc-no-recursion): a repeat at least halves its steps, so they are never deep. */
gboolean replay_steps_equal(gconstpointer first, gconstpointer second)
{
    const ReplayStep *a = first;
    const ReplayStep *b = second;
    if (a->kind != b->kind || a->times != b->times || a->graph != b->graph ||
        memcmp(&a->op, &b->op, sizeof a->op) != 0 || !have_one_name(a->comm, b->comm))
        return false;
    if (step_kind_makes_comm(a->kind))
        return replay_comms_alike(a->comm, b->comm);
    if (a->steps == b->steps)
        return true;
    bool equal = a->steps && b->steps && a->steps->len == b->steps->len;
    for (guint i = 0; equal && i < a->steps->len; i++)
        equal = replay_steps_equal(a->steps->pdata[i], b->steps->pdata[i]);
    return equal;
}

guint replay_step_hash(gconstpointer data)
{
    const ReplayStep *step = data;
    guint hash = (guint)hash_bytes(HASH_START + step->kind, &step->op, sizeof step->op);
    hash += step->comm ? g_str_hash(step->comm->name) : 0;
    for (guint i = 0; step->steps && i < step->steps->len; i++)
        hash = 31 * hash + replay_step_hash(step->steps->pdata[i]);
    return hash;
}

void replay_step_collect_comms(const ReplayStep *step, GPtrArray *comms)
{
    if (step->comm && !g_ptr_array_find(comms, step->comm, NULL))
        g_ptr_array_add(comms, step->comm);
    for (guint i = 0; step->steps && i < step->steps->len; i++)
        replay_step_collect_comms(step->steps->pdata[i], comms);
}
/* NOLINTEND(misc-no-recursion) */
