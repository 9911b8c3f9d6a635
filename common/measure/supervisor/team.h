/*
 * A group of supervisors, and all their communication. Every call is collective. None spins: a
 * waiting supervisor would take the core from its own worker.
 */
#pragma once

#include "base/error.h"

#include <mpi.h>

typedef struct {
    MPI_Comm comm;
    int rank, size;
} Team;

Team team_world(void);

/* The members of `team` that pass the same group, in order. A negative group is empty. */
Team team_split(const Team *team, int group);

/* The members on this node. */
Team team_node(const Team *team);

void team_clear(Team *team);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Team, team_clear)

void team_meet(const Team *team);
void team_broadcast(const Team *team, int root, void *data, size_t size);

/* `all` gets `size` bytes from each member. */
void team_share(const Team *team, const void *mine, void *all, size_t size);

/* Replaces each value by the largest that any member has in its place. */
void team_max(const Team *team, int *values, int count);

/* Everyone gets a copy of the root's text. */
char *team_broadcast_text(const Team *team, int root, const char *text);

/* Takes a floating value. Member 0 gets everyone's, in order, and the others an empty array. */
GPtrArray *team_gather(const Team *team, GVariant *value);

/*
 * True when no member has set `*error`. Otherwise it becomes the first such member's error on all
 * of them, and says which member that was unless all failed.
 */
bool team_agree(const Team *team, GError **error);
