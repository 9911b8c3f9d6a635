/* The groups into which a communicator divides a case's ranks. NULL stands for one group of all. */
#pragma once

#include "model/members.h"

#include <glib.h>

typedef struct {
    int smallest;  /* the ranks in the group that has fewest */
    int leaders[]; /* by rank of the case, as in a Membership */
} Groups;

/* Whether it gives the parent's groups as they are. */
bool grouping_is_whole(const Grouping *grouping);

/* The bytes of a Groups. */
GBytes *groups_divide(const Groups *parent, const Grouping *grouping, int ranks);

/* It leaves `of_parent` empty. */
Membership groups_membership(const Groups *groups, int rank, int ranks);

/* The members of the rank's group, as its group of `parent` numbers them. */
RankSet groups_within_parent(const Groups *groups, const Groups *parent, int rank, int ranks);
