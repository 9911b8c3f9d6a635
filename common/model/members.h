/* Which ranks form a communicator. Shared with the worker, so free of GLib. */
#pragma once

#include <stdbool.h>

#define MAX_RANK_RANGES 64

/* Some ranks. With no ranges, all of them. */
typedef struct {
    int count;
    struct {
        int first, last;
    } ranges[MAX_RANK_RANGES];
} RankSet;

static inline bool rank_set_has(const RankSet *set, int rank)
{
    for (int i = 0; i < set->count; i++) {
        if (set->ranges[i].first <= rank && rank <= set->ranges[i].last)
            return true;
    }
    return set->count == 0;
}

/* How each group of a parent is divided, field by field. An init's parent is the case. */
typedef struct {
    RankSet ranks; /* those of the case that take part */
    int groups;    /* into this many runs of neighbours, if more than 1 */
    int stride;    /* and each run into groups of every nth, if more than 1 */
    bool alone;    /* or into groups of one */
} Grouping;

/* One rank's place in a communicator that is about to be made. */
typedef struct {
    int leader; /* the case's lowest rank in its group, or NO_GROUP */
    int rank, ranks;
    RankSet of_parent; /* shrink: the members, as the parent numbers them */
} Membership;

#define NO_GROUP (-1)
