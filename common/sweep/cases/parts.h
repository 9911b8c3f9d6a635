/*
 * A twin that does not fit on one GPU is measured by parts, as communicators that share nothing add
 * up. A part is one communicator on the GPUs that one of its groups spans. docs/methods.md has the
 * method.
 */
#pragma once

#include "sweep/cases/case.h"

/* No larger twin is run whole, and no larger group. One that is extended runs on half as many. */
#define MOST_TWIN_RANKS 64

/* From this many nodes on, a rank's connections no longer depend on them, but for PAT's. */
#define FEWEST_NODES_TO_EXTEND 4

/* The groups of one communicator that lie alike on their nodes. */
typedef struct {
    const Step *made_by;
    GArray *gpus; /* of int: the first group's, numbered through nodes that follow each other */
    int nodes;
    int *positions; /* for each rank of the case: its own in its group, or NO_GROUP */
    bool may_use_pat;
} Part;

/* Of Part, in the order of the plan. */
GPtrArray *case_parts(const Case *item, const Plan *plan);

/* The part on its first `nodes`, as a case that borrows from both. */
Case part_case(const Case *item, const Part *part, int nodes);

/* The most nodes, up to `nodes`, on which it can run at once: all of its own, or a power of two. */
int part_most_nodes(const Case *item, const Part *part, int nodes);

/* The fewest nodes from which it can be extended, or all of its own. */
int part_fewest_nodes(const Part *part);

/* The MPI ranks with which each part of the case runs on the most nodes, or on the fewest. */
int parts_ranks(const Case *item, const Plan *plan, bool at_least);

/* What `sized`, from part_case(), runs. `seqs` gets the whole plan's for each step, as guints. */
Plan *part_plan(const Case *sized, const Part *part, const Plan *whole, GArray *seqs);

/* Why the case cannot be measured by parts, or NULL. */
const char *parts_obstacle(const Case *item, const Plan *plan);

/* Adds the step OTHER_ALGORITHMS after the last uncaptured call of each communicator that may be
 * extended. */
void plan_add_other_algorithms(const Case *item, Plan *plan);

/* fit.c. What a twin's rank takes of the real GPU, with NCCL's memory: usually, or at least. */
int64_t twin_bytes_per_rank(const Case *item, const Plan *plan, bool at_least);

/* The peers that PAT, NCCL's all-gather for one rank a node, connects among so many. */
int pat_peers(int nodes);
