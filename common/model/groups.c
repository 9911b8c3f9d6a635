#include "model/groups.h"

static int leader_of(const Groups *groups, int rank)
{
    return groups ? groups->leaders[rank] : 0;
}

bool grouping_is_whole(const Grouping *grouping)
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

GBytes *groups_divide(const Groups *parent, const Grouping *grouping, int ranks)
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

Membership groups_membership(const Groups *groups, int rank, int ranks)
{
    Membership membership = {.leader = leader_of(groups, rank)};
    for (int other = 0; other < ranks; other++) {
        bool is_fellow = leader_of(groups, other) == membership.leader;
        membership.ranks += is_fellow;
        membership.rank += is_fellow && other < rank;
    }
    return membership;
}

RankSet groups_within_parent(const Groups *groups, const Groups *parent, int rank, int ranks)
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
