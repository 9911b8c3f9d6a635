/* One step of a plan. It is sent to the worker as it is, so it holds no pointer. */
#pragma once

#include "model/config.h"
#include "model/op.h"

typedef enum {
    STEP_CONTEXT,
    STEP_BUFFERS,
    STEP_INIT,
    STEP_SPLIT,
    STEP_DESTROY,
    STEP_ABORT,
    STEP_SUSPEND,
    STEP_RESUME,
    STEP_COLLECTIVE,
    STEP_BANDWIDTH,
    STEP_CAPTURE,
    STEP_UPLOAD,
    STEP_LAUNCH,
    STEP_GRAPH_DESTROY,
    STEP_ALLOC,
    STEP_MEM_ALLOC,
    STEP_MANAGED,
    STEP_FREE,
    STEP_REGISTER,
    STEP_DEREGISTER,
    STEP_WINDOW_REGISTER,
    STEP_WINDOW_DEREGISTER,
    STEP_NVSHMEM_INIT,
    STEP_NVSHMEM_MALLOC,
    STEP_NVSHMEM_FREE,
    STEP_NVSHMEM_FINALIZE,
    STEP_CYCLE, /* does nothing: its sample ends one cycle of a loop that is judged for leaks */
    STEP_KINDS,
} StepKind;

#define MAX_OPS 16
#define MAX_RANK_RANGES 16

/* Some of the case's ranks. With no ranges, all of them. */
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

/* Communicators, graphs and buffers are each numbered from 0, and no number is used twice. */
typedef struct {
    StepKind kind;
    char name[32]; /* with `index`, unique in a plan */
    int index;     /* from 1 inside a loop, else 0 */

    int comm, graph, buffer; /* what is made or used */
    int graphs;              /* upload, graph_destroy: how many, from `graph` on */
    int64_t bytes;           /* of an allocation */
    RankSet ranks;           /* split: the members. alloc: who allocates */

    int parent;    /* split: the communicator that it comes from */
    int groups;    /* split: into this many runs of consecutive ranks, if more than 1 */
    bool alone;    /* init: each rank makes a communicator of its own */
    Config config; /* init, split */

    int op_count;
    Op ops[MAX_OPS];

    /* buffers: how many of each the plan has. Its `bytes` are those of the largest step's ops. */
    int all_comms, all_graphs, all_buffers;
} Step;
