/* A plan is the list of steps that every worker of a case runs. */
#pragma once

#include "model/names.h"

#include <glib.h>

/* How a communicator divides a case's ranks. NULL stands for one group of all. */
typedef struct {
    int smallest;  /* the ranks in the group that has fewest */
    int leaders[]; /* by rank of the case, as in a Membership */
} Groups;

static inline int groups_leader(const Groups *groups, int rank)
{
    return groups ? groups->leaders[rank] : 0;
}

typedef struct {
    GArray *steps;
    GArray *ops; /* of all steps. One that repeats the list before it shares that list. */
    int ranks;   /* 0 when that is not known yet */
    /* Per-process readings can miss managed memory, so with any, only the device's will do. */
    bool reads_device;
    bool fills_gpu;
    int64_t unshared_bytes; /* the scratch, if no ops shared their room; a digest holds this */

    GPtrArray *groups;           /* by communicator: its Groups, when the ranks are known */
    GHashTable *distinct_groups; /* of GBytes, which own those */
} Plan;

/* The steps `context` and `buffers`, which come first and are never charged to NCCL. */
#define PLAN_SETUP_STEPS 2

/* The step of a case by parts that connects what NCCL may choose with more nodes than have run. */
#define OTHER_ALGORITHMS "other_algorithms"

/* The leak verdict compares a loop's quarters. */
#define FEWEST_LEAK_CYCLES 8
/* In a cycle of bench_leak's `calls` patterns, whose rows leave the default out. */
#define DEFAULT_LEAK_CALLS 50

/* A plan that holds the set-up steps. */
Plan *plan_new(int ranks);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Appends a step, and grows the set-up to fit it. A step with no name is named after its kind. */
void plan_add(Plan *plan, Step step);

/* Likewise for a kind that has ops. Each makes at least one call. */
void plan_add_ops(Plan *plan, Step step, const Op *ops, int count);

/* Appends a step of one op, named after its collective with `suffix`: "allreduce_large". */
void plan_add_call(Plan *plan, Op op, const char *suffix, int index);

/* Appends a step that times all-reduces on the first communicator. */
void plan_add_bandwidth(Plan *plan, int64_t bytes);

static inline const Step *plan_step(const Plan *plan, guint seq)
{
    return &g_array_index(plan->steps, Step, seq);
}

static inline const Op *plan_ops(const Plan *plan, const Step *step)
{
    return step->op_count ? &g_array_index(plan->ops, Op, step->first_op) : NULL;
}

/* Whether two Ops differ at most in their number of calls and their group. */
gboolean ops_are_alike(gconstpointer one, gconstpointer other);

bool plan_has_step(const Plan *plan, StepKind kind);

/* The ranks in the communicator's smallest group, or 0 when the plan's ranks are not known. */
int plan_smallest_group(const Plan *plan, int comm);

/* The place of a rank in the communicator that the step makes. */
Membership plan_membership(const Plan *plan, const Step *step, int rank);
