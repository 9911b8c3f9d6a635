/* One step of a plan. It is sent to the worker as it is, so it holds no pointer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    STEP_CONTEXT,
    STEP_BUFFERS,
    STEP_INIT,
    STEP_SPLIT,
    STEP_COLLECTIVE,
    STEP_BANDWIDTH,
    STEP_CAPTURE,
    STEP_UPLOAD,
    STEP_LAUNCH,
    STEP_GRAPH_DESTROY,
    STEP_DESTROY,
    STEP_KINDS,
} StepKind;

typedef enum {
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_REDUCESCATTER,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_ALLTOALL,
    COLLECTIVES,
} Collective;

typedef struct {
    StepKind kind;
    char name[32]; /* with `index`, unique in a plan */
    int index;     /* from 1 inside a loop, else 0 */

    int comm;    /* the communicator that is made or used, from 0 */
    int parent;  /* split: the communicator that it comes from */
    bool shares; /* init: communicators split from this one share its resources */

    int graph;  /* the first graph that is made or used, from 0 */
    int graphs; /* upload, graph_destroy: how many from there on. buffers: how many the plan has */
    int comms;  /* buffers: how many communicators the plan has */

    Collective collective;
    int64_t bytes; /* the larger of a rank's two buffers, as nccl-tests counts it */
    int calls;     /* ungrouped calls of the collective */
} Step;
