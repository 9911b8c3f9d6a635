#include "model/plan.h"

#include "base/new.h"

#include <string.h>

#define TIMED_CALLS 20

/* Whether it gives the parent's groups as they are. */
static bool is_whole(const Grouping *grouping)
{
    return !grouping->ranks.count && grouping->groups <= 1 && grouping->stride <= 1 &&
           !grouping->alone;
}

/* Of `count` ranks that are divided, the position of the first in the group of the one `at`. */
static int first_of_group(const Grouping *grouping, int at, int count)
{
    int64_t runs = grouping->alone ? count : MAX(grouping->groups, 1);
    int64_t run = at * runs / count;
    int start = (int)((run * count + runs - 1) / runs);
    return start + (at - start) % MAX(grouping->stride, 1);
}

static int smallest_group(const int *leaders, int ranks)
{
    g_autofree int *sizes = g_new0(int, ranks);
    for (int rank = 0; rank < ranks; rank++) {
        if (leaders[rank] != NO_GROUP)
            sizes[leaders[rank]]++;
    }
    int smallest = ranks;
    for (int leader = 0; leader < ranks; leader++)
        smallest = sizes[leader] ? MIN(smallest, sizes[leader]) : smallest;
    return smallest;
}

/* The bytes of a Groups. */
static GBytes *divide(const Groups *parent, const Grouping *grouping, int ranks)
{
    gsize bytes = sizeof(Groups) + ranks * sizeof(int);
    Groups *groups = g_malloc(bytes);
    /* The ranks that take part, linked in order within each of the parent's groups. */
    g_autofree int *first = g_new(int, ranks);
    g_autofree int *next = g_new(int, ranks);
    for (int rank = 0; rank < ranks; rank++)
        first[rank] = groups->leaders[rank] = NO_GROUP;
    for (int rank = ranks; rank-- > 0;) {
        int leader = groups_leader(parent, rank);
        if (leader == NO_GROUP || !rank_set_has(&grouping->ranks, rank))
            continue;
        next[rank] = first[leader];
        first[leader] = rank;
    }
    g_autofree int *members = g_new(int, ranks);
    for (int leader = 0; leader < ranks; leader++) {
        int count = 0;
        for (int rank = first[leader]; rank != NO_GROUP; rank = next[rank])
            members[count++] = rank;
        for (int at = 0; at < count; at++)
            groups->leaders[members[at]] = members[first_of_group(grouping, at, count)];
    }
    groups->smallest = smallest_group(groups->leaders, ranks);
    return g_bytes_new_take(groups, bytes);
}

/* The members of the rank's group, as its group of `parent` numbers them. */
static RankSet within_parent(const Groups *groups, const Groups *parent, int rank, int ranks)
{
    RankSet set = {0};
    bool follows = false;
    for (int other = 0, number = 0; other < ranks; other++) {
        if (groups_leader(parent, other) != groups_leader(parent, rank))
            continue;
        bool is_fellow = groups_leader(groups, other) == groups_leader(groups, rank);
        if (is_fellow && !follows) {
            /* A shrink's members are no more ranges here than they are among the case's ranks. */
            g_assert(set.count < MAX_RANK_RANGES);
            set.ranges[set.count++].first = number;
        }
        if (is_fellow)
            set.ranges[set.count - 1].last = number;
        follows = is_fellow;
        number++;
    }
    return set;
}

static const Groups *parent_groups(const Plan *plan, const Step *step)
{
    return step->kind == STEP_INIT ? NULL : plan->groups->pdata[step->parent];
}

/* A loop makes the same groups many times, so each that differs is kept once. */
static void add_groups(Plan *plan, const Step *step)
{
    g_ptr_array_set_size(plan->groups, plan_step(plan, PLAN_SETUP_STEPS - 1)->all_comms);
    const Groups *groups = parent_groups(plan, step);
    if (plan->ranks && !is_whole(&step->members)) {
        g_autoptr(GBytes) made = divide(groups, &step->members, plan->ranks);
        if (!g_hash_table_contains(plan->distinct_groups, made))
            g_hash_table_add(plan->distinct_groups, g_bytes_ref(made));
        groups = g_bytes_get_data(g_hash_table_lookup(plan->distinct_groups, made), NULL);
    }
    plan->groups->pdata[step->comm] = (Groups *)groups;
}

int plan_smallest_group(const Plan *plan, int comm)
{
    const Groups *groups = plan->groups->pdata[comm];
    return groups ? groups->smallest : plan->ranks;
}

Membership plan_membership(const Plan *plan, const Step *step, int rank)
{
    const Groups *groups = plan->groups->pdata[step->comm];
    Membership membership = {.leader = groups_leader(groups, rank)};
    for (int other = 0; other < plan->ranks; other++) {
        bool is_fellow = groups_leader(groups, other) == membership.leader;
        membership.ranks += is_fellow;
        membership.rank += is_fellow && other < rank;
    }
    if (step->kind == STEP_SHRINK && membership.leader != NO_GROUP)
        membership.of_parent = within_parent(groups, parent_groups(plan, step), rank, plan->ranks);
    return membership;
}

static Step *buffers_step(const Plan *plan)
{
    return &g_array_index(plan->steps, Step, PLAN_SETUP_STEPS - 1);
}

static void append(Plan *plan, Step *step)
{
    if (!*step->name)
        g_strlcpy(step->name, step_kinds[step->kind].name, sizeof step->name);
    g_array_append_vals(plan->steps, step, 1);
}

Plan *plan_new(int ranks)
{
    Plan *plan =
        NEW(Plan, .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
            .ops = g_array_new(FALSE, FALSE, sizeof(Op)), .ranks = ranks,
            .unshared_bytes = op_room_bytes(&(Op){.bytes = 1}, ranks), .groups = g_ptr_array_new(),
            .distinct_groups = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                     (GDestroyNotify)g_bytes_unref, NULL));
    append(plan, &(Step){.kind = STEP_CONTEXT});
    append(plan, &(Step){.kind = STEP_BUFFERS, .bytes = plan->unshared_bytes});
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->steps);
    g_array_unref(plan->ops);
    g_ptr_array_unref(plan->groups);
    g_hash_table_unref(plan->distinct_groups);
    g_free(plan);
}

void plan_add(Plan *plan, Step step)
{
    Step *buffers = buffers_step(plan);
    unsigned has = step_kinds[step.kind].traits;
    if (has & HAS_COMM)
        buffers->all_comms = MAX(buffers->all_comms, step.comm + 1);
    if (has & HAS_BUFFER)
        buffers->all_buffers = MAX(buffers->all_buffers, step.buffer + 1);
    if (has & HAS_GRAPH) {
        step.graphs = MAX(step.graphs, 1);
        buffers->all_graphs = MAX(buffers->all_graphs, step.graph + step.graphs);
    }
    if (step_kind_makes_comm(step.kind))
        add_groups(plan, &step);
    plan->reads_device |= step.kind == STEP_MANAGED;
    plan->fills_gpu |= step.leaves_free;
    append(plan, &step);
}

static Op likeness_of(const Op *op)
{
    Op likeness = *op;
    likeness.offset = likeness.shared_calls = likeness.calls = likeness.group = 0;
    return likeness;
}

gboolean ops_are_alike(gconstpointer one, gconstpointer other)
{
    Op both[] = {likeness_of(one), likeness_of(other)};
    return memcmp(&both[0], &both[1], sizeof(Op)) == 0;
}

static guint hash_likeness(gconstpointer data)
{
    const Op *op = data;
    return g_int64_hash(&op->bytes) * 31 + (((guint)op->comm * 31 + op->root) * 31 + op->to);
}

/* Gives each op its room in the scratch buffers, and grows those to fit. */
static void place_ops(Plan *plan, Op *ops, int count)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_likeness, ops_are_alike);
    Step *buffers = buffers_step(plan);
    int64_t bytes = 0;
    int64_t unshared_bytes = 0;
    for (Op *op = ops; op < ops + count; op++) {
        op->calls = MAX(op->calls, 1);
        if (op->kind == OP_ALLOC || op->kind == OP_FREE)
            continue;
        Op *first = g_hash_table_lookup(firsts, op);
        if (!first) {
            first = op;
            first->offset = bytes;
            bytes += op_room_bytes(op, plan->ranks);
            g_hash_table_add(firsts, op);
        }
        op->offset = first->offset;
        first->shared_calls = (int)MIN((int64_t)first->shared_calls + op->calls, G_MAXINT);
        unshared_bytes += op_room_bytes(op, plan->ranks);
        buffers->any_computes |= op->kind == OP_COMPUTE;
    }
    buffers->bytes = MAX(buffers->bytes, bytes);
    plan->unshared_bytes = MAX(plan->unshared_bytes, unshared_bytes);
}

void plan_add_ops(Plan *plan, Step step, const Op *ops, int count)
{
    g_autofree Op *placed = g_memdup2(ops, count * sizeof *ops);
    place_ops(plan, placed, count);
    step.op_count = count;
    step.first_op = (int)plan->ops->len - count;
    if (step.first_op < 0 || memcmp(plan_ops(plan, &step), placed, count * sizeof *ops) != 0) {
        step.first_op = (int)plan->ops->len;
        g_array_append_vals(plan->ops, placed, count);
    }
    buffers_step(plan)->all_ops = (int)plan->ops->len;
    plan_add(plan, step);
}

void plan_add_call(Plan *plan, Op op, const char *suffix, int index)
{
    Step step = {.kind = STEP_COLLECTIVE, .index = index};
    g_snprintf(step.name, sizeof step.name, "%s%s", collective_names[op.collective], suffix);
    plan_add_ops(plan, step, &op, 1);
}

void plan_add_bandwidth(Plan *plan, int64_t bytes)
{
    plan_add_ops(plan, (Step){.kind = STEP_BANDWIDTH}, &(Op){.bytes = bytes, .calls = TIMED_CALLS},
                 1);
}

bool plan_has_step(const Plan *plan, StepKind kind)
{
    bool found = false;
    for (guint seq = 0; seq < plan->steps->len; seq++)
        found |= plan_step(plan, seq)->kind == kind;
    return found;
}
