/* What the parts of the workload compiler share. */
#pragma once

#include "base/text.h"
#include "sweep/workload/workload.h"

#define DEFAULT_ALLOCATION_BYTES (64 * MIB)
#define MAX_ALLOCATION_BYTES (1024 * GIB)

typedef enum { HANDLE_COMM, HANDLE_GRAPH, HANDLE_BUFFER, HANDLE_KINDS } HandleKind;

/* A communicator, graph or buffer, as it stands at the step being compiled. */
typedef struct Handle {
    HandleKind kind;
    const char *name;
    int number;
    StepKind made_by;
    const Value *made_at;
    const Value *ended_by; /* NULL while it is alive */
    struct Handle *hides;  /* the one that had its name when it was made */
    bool hides_ranks;      /* some rank is a member of one that it hides, and not of itself */
    int users;             /* the live graphs that captured it, and buffers registered with it */
    GPtrArray *needs;      /* a graph: the communicators and buffers that it captured */
    const Value *captured; /* a graph: its steps */
    bool is_suspended;
    RankSet ranks; /* its members, or those that hold it */
    int64_t bytes;
    struct Handle *registered_with;
    StepKind registered_by;
} Handle;

/* The step being compiled, and the ops that it has so far. */
typedef struct {
    Step *step;
    GArray *ops;
    GPtrArray *allocated; /* by op: the name of what it allocated, until that is freed */
    const Handle *comm;   /* of the first call */
    Handle *graph;        /* NULL outside a capture */
    int group;            /* 0 outside a group */
} Calls;

typedef struct {
    Words *params;
    Plan *plan;
    GPtrArray *handles[HANDLE_KINDS];
    GHashTable *latest[HANDLE_KINDS]; /* by name: the live handle, or else the last to end */
    Calls *calls;                     /* NULL between steps */
    int entries;                      /* of all groups and captures so far */
    const Value *nvshmem_init;        /* while NVSHMEM runs */
    guint first_nvshmem_buffer;       /* none before it is in the heap of that run */
    int loops;                        /* how many repeats are open */
    bool checks_leaks;                /* some repeat so far does */
    GError **error;
} Compiler;

/* One item of a list of steps: `- init`, or `- split: {comm: tp}`. */
typedef struct {
    Compiler *compiler;
    const Value *at;
    const char *verb;
    Fields args;
} Statement;

#define statement_fail(statement, ...)                                                             \
    value_fail((statement)->at, (statement)->compiler->error, __VA_ARGS__)

/* arguments.c */

bool statement_read(Compiler *compiler, const Value *item, Statement *statement);

/*
 * Refuses a key that is not among `keys` (space-separated) or `name`, and a value that is no text
 * or names no parameter. Call it before reading any.
 */
bool statement_check_keys(const Statement *statement, const char *keys);

bool arg_ranks(const Statement *statement, RankSet *ranks);
bool arg_config(const Statement *statement, Config *config);

/* Gives each statement of a list to `add`, with the repeats unrolled. */
typedef bool StatementAdder(const Statement *statement);
bool walk_steps(Compiler *compiler, const Value *steps, StatementAdder *add);

/* handles.c. A name stands for the latest live handle that has it, so a loop can make several. */

void handle_free(gpointer handle);
Handle *handle_make(const Statement *statement, HandleKind kind);

/* The live handle that `key` names, or that has its kind's default name; or NULL with an error. */
Handle *handle_find(const Statement *statement, HandleKind kind, const char *key);

/* Likewise for a communicator that is about to be used, so must be awake and beyond doubt. */
Handle *handle_find_usable(const Statement *statement, const char *key);

/* Notes that a graph captured a communicator or a buffer. */
void handle_need(Handle *graph, Handle *needed);

/* Notes that it captures none of them any more. */
void handle_drop_needs(Handle *graph);

/* Refuses to end a handle that a live graph or a registration needs, unless `force` is given. */
bool handle_end(const Statement *statement, Handle *handle);

/* Makes the step one about this communicator. */
void step_set_comm(Step *step, const Handle *comm);

/* calls.c. Each leaves the step's ops in the compiler. */

/* `verbs` are those that could also stand here. It adds its own, for the error to list. */
bool compile_call(const Statement *statement, GPtrArray *verbs);

/* The `steps` of a group or a capture. */
bool compile_entries(const Statement *statement, const Value *steps);

/* statements.c. Compiles any statement but `repeat` into a step. */
bool compile_statement(const Statement *statement, Step *step);
