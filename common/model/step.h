/* One step of a plan. It is sent to the worker as it is, so it holds no pointer. */
#pragma once

#include "model/config.h"
#include "model/members.h"
#include "model/op.h"

/* What a kind of step works on, and the part that it plays. */
enum {
    HAS_COMM = 1 << 0,
    HAS_GRAPH = 1 << 1,
    HAS_BUFFER = 1 << 2,
    HAS_OPS = 1 << 3,
    IS_SETUP = 1 << 4, /* ours, so never charged to the library */
    IS_INIT = 1 << 5,  /* a job pays for it before it sizes its own memory */
    NEEDS_ID = 1 << 6, /* the ranks share a unique id first */
};

/*
 * Every kind of step. A row has its constant; its word in the `kind` column, which also names the
 * worker's function step_WORD(); the default name of such a step; what one of them is a cost of;
 * and its traits.
 */
/* clang-format off */
#define STEP_KIND_TABLE(X) \
    X(STEP_CONTEXT, context, "context", "context", IS_SETUP) \
    X(STEP_BUFFERS, buffers, "buffers", "allocation", IS_SETUP) \
    X(STEP_INIT, init, "init", "communicator", HAS_COMM | IS_INIT | NEEDS_ID) \
    X(STEP_SPLIT, split, "split", "communicator", HAS_COMM | IS_INIT) \
    X(STEP_SHRINK, shrink, "shrink", "communicator", HAS_COMM | IS_INIT) \
    X(STEP_DESTROY, destroy, "destroy", "communicator", HAS_COMM) \
    X(STEP_ABORT, abort, "abort", "communicator", HAS_COMM) \
    X(STEP_SUSPEND, suspend, "suspend", "call", HAS_COMM) \
    X(STEP_RESUME, resume, "resume", "call", HAS_COMM) \
    X(STEP_COLLECTIVE, collective, "group", "call", HAS_OPS) \
    X(STEP_COMPUTE, compute, "compute", "kernel", HAS_OPS) \
    X(STEP_BANDWIDTH, bandwidth, "bandwidth", "call", HAS_OPS) \
    X(STEP_CAPTURE, capture, "capture", "graph", HAS_GRAPH | HAS_OPS) \
    X(STEP_GRAPH_UPDATE, graph_update, "graph_update", "update", HAS_GRAPH | HAS_OPS) \
    X(STEP_UPLOAD, upload, "upload", "graph", HAS_GRAPH) \
    X(STEP_LAUNCH, launch, "launch", "launch", HAS_GRAPH) \
    X(STEP_GRAPH_DESTROY, graph_destroy, "graph_destroy", "graph", HAS_GRAPH) \
    X(STEP_ALLOC, alloc, "alloc", "allocation", HAS_BUFFER) \
    X(STEP_MEM_ALLOC, mem_alloc, "mem_alloc", "allocation", HAS_BUFFER) \
    X(STEP_MANAGED, managed, "managed", "allocation", HAS_BUFFER) \
    X(STEP_FREE, free, "free", "allocation", HAS_BUFFER) \
    X(STEP_REGISTER, register, "register", "call", HAS_COMM | HAS_BUFFER) \
    X(STEP_DEREGISTER, deregister, "deregister", "call", HAS_COMM | HAS_BUFFER) \
    X(STEP_WINDOW_REGISTER, window_register, "window_register", "call", HAS_COMM | HAS_BUFFER) \
    X(STEP_WINDOW_DEREGISTER, window_deregister, "window_deregister", "call", \
      HAS_COMM | HAS_BUFFER) \
    X(STEP_NVSHMEM_INIT, nvshmem_init, "init", "init", IS_INIT | NEEDS_ID) \
    X(STEP_NVSHMEM_MALLOC, nvshmem_malloc, "malloc", "allocation", HAS_BUFFER) \
    X(STEP_NVSHMEM_FREE, nvshmem_free, "free", "allocation", HAS_BUFFER) \
    X(STEP_NVSHMEM_FINALIZE, nvshmem_finalize, "finalize", "call", 0) \
    X(STEP_CYCLE, cycle, "cycle", "cycle", 0)
/* clang-format on */

#define STEP_KIND_CONSTANT(constant, ...) constant,
typedef enum { STEP_KIND_TABLE(STEP_KIND_CONSTANT) STEP_KINDS } StepKind;

typedef struct {
    const char *word, *name, *noun;
    unsigned traits;
} StepKindInfo;

/* The last entry is for a stored step whose kind cannot be told. */
extern const StepKindInfo step_kinds[STEP_KINDS + 1];

static inline bool step_kind_is(StepKind kind, unsigned trait)
{
    return step_kinds[kind].traits & trait;
}

static inline bool step_kind_makes_comm(StepKind kind)
{
    return step_kind_is(kind, IS_INIT) && step_kind_is(kind, HAS_COMM);
}

/* Communicators, graphs and buffers are each numbered from 0, and no number is used twice. */
typedef struct {
    StepKind kind;
    char name[32]; /* with `index`, unique in a plan */
    int index;     /* from 1 inside a loop, else 0 */

    int comm, graph, buffer; /* what is made or used */
    char comm_name[48]; /* the `comm` column: the one communicator that it is about, if named */
    int graphs;         /* upload, graph_destroy: how many, from `graph` on */
    int64_t bytes;      /* of an allocation */
    bool leaves_free;   /* alloc: it takes all but `bytes` of the GPU's free memory */

    Grouping members; /* of the communicator that is made. alloc: its `ranks` allocate */
    int parent;       /* split, shrink: the communicator that it comes from */
    Config config;

    int first_op, op_count; /* among the plan's ops */

    /* buffers: what the whole plan has. Its `bytes` are the scratch of the step that needs most. */
    int all_comms, all_graphs, all_buffers, all_ops;
    bool any_computes;
} Step;
