/* The groups into which each of a plan's communicators divides the case's ranks. */
#include "model/plan.h"

static int leader_of(const Groups *groups, int rank)
{
    return groups ? groups->leaders[rank] : 0;
}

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
        int leader = leader_of(parent, rank);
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
        if (leader_of(parent, other) != leader_of(parent, rank))
            continue;
        bool is_fellow = leader_of(groups, other) == leader_of(groups, rank);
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
void plan_add_groups(Plan *plan, const Step *step)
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
    Membership membership = {.leader = leader_of(groups, rank)};
    for (int other = 0; other < plan->ranks; other++) {
        bool is_fellow = leader_of(groups, other) == membership.leader;
        membership.ranks += is_fellow;
        membership.rank += is_fellow && other < rank;
    }
    if (step->kind == STEP_SHRINK && membership.leader != NO_GROUP)
        membership.of_parent = within_parent(groups, parent_groups(plan, step), rank, plan->ranks);
    return membership;
}
