/* What the parts of the workload compiler share. */
#pragma once

#include "sweep/workload/workload.h"

#define DEFAULT_ALLOCATION_BYTES (64 * MIB)
#define MAX_ALLOCATION_BYTES (1024 * GIB)

typedef enum { HANDLE_COMM, HANDLE_GRAPH, HANDLE_BUFFER, HANDLE_KINDS } HandleKind;

/* A communicator, graph or buffer, as it stands at the step being compiled. */
typedef struct Handle {
    HandleKind kind;
    char *name;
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

typedef struct {
    Words *params;
    Plan *plan;
    GPtrArray *handles[HANDLE_KINDS];
    GHashTable *latest[HANDLE_KINDS]; /* by name: the live handle, or else the last to end */
    GArray *ops;                      /* of the step being compiled */
    int entries;                      /* of all groups and captures so far */
    const Value *nvshmem_init;        /* while NVSHMEM runs */
    guint first_nvshmem_buffer;       /* none before it is in the heap of that run */
    GError **error;
} Compiler;

/* One item of a list of steps: `- init`, or `- split: {comm: tp}`. */
typedef struct {
    const Value *at;
    const char *verb;
    const Value *args; /* a map, or NULL */
} Statement;

/* arguments.c. A key that is absent leaves the result as it was. Errors name the value's line. */

bool statement_read(const Value *item, Statement *statement, GError **error);
bool arg_text(const Compiler *compiler, const Statement *statement, const char *key,
              const char **text);
bool arg_count(const Compiler *compiler, const Statement *statement, const char *key, int min,
               int max, int *count);
bool arg_size(const Compiler *compiler, const Statement *statement, const char *key, int64_t max,
              int64_t *bytes);
bool arg_choice(const Compiler *compiler, const Statement *statement, const char *key,
                const char *const *choices, int *choice);
bool arg_flag(const Compiler *compiler, const Statement *statement, const char *key, bool *flag);
bool arg_type(const Compiler *compiler, const Statement *statement, DataType *type);
bool arg_ranks(const Compiler *compiler, const Statement *statement, RankSet *ranks);
bool arg_config(const Compiler *compiler, const Statement *statement, Config *config);

/* Refuses a key that is not among `keys` (space-separated) or `name`. */
bool statement_check_keys(const Compiler *compiler, const Statement *statement, const char *keys);

/* walk.c */

/* A list of steps that is being gone through, some number of times. */
typedef struct {
    const Value *steps;
    guint next;
    int round, times;
    bool judges_leaks;
} Loop;

/* Goes through a list of steps, and unrolls its repeats. */
typedef struct {
    const Compiler *compiler;
    Loop loops[DOCUMENT_MAX_DEPTH + 1];
    int depth; /* of repeats */
    bool may_judge_leaks;
} Walk;

typedef enum { WALK_STATEMENT, WALK_CYCLE, WALK_END, WALK_ERROR } WalkEvent;

void walk_start(Walk *walk, const Compiler *compiler, const Value *steps);

/* WALK_CYCLE ends a round of the loop that checks for leaks. */
WalkEvent walk_next(Walk *walk, Statement *statement);

/* handles.c. A name stands for the latest live handle that has it, so a loop can make several. */

void handle_free(gpointer handle);
Handle *handle_make(Compiler *compiler, const Statement *statement, HandleKind kind);

/* The live handle that `key` names, or that has its kind's default name; or NULL with an error. */
Handle *handle_find(const Compiler *compiler, const Statement *statement, HandleKind kind,
                    const char *key);

/* Likewise for a communicator that is about to be used, so must be awake and beyond doubt. */
Handle *handle_find_usable(const Compiler *compiler, const Statement *statement, const char *key);

/* Notes that a graph captured a communicator or a buffer. */
void handle_need(Handle *graph, Handle *needed);

/* Notes that it captures none of them any more. */
void handle_drop_needs(Handle *graph);

/* Refuses to end a handle that a live graph or a registration needs, unless `force` is given. */
bool handle_end(Compiler *compiler, const Statement *statement, Handle *handle);

/* Makes the step one about this communicator. */
void step_set_comm(Step *step, const Handle *comm);

/* calls.c. Each leaves the step's ops in the compiler. */

/* Where a call stands. Each place takes the verbs of those before it, and more. */
typedef enum { PLACE_GROUP, PLACE_STEP, PLACE_CAPTURE } CallPlace;

void call_add_verbs(GPtrArray *verbs, CallPlace place);

/* A collective, a send, a barrier, a group or `compute`. */
bool compile_call(Compiler *compiler, const Statement *statement, Step *step);

/* The steps that the graph captured. */
bool compile_captured(Compiler *compiler, const Statement *statement, Step *step, Handle *graph);

/* Each compiles one statement into a step whose kind is set. */
typedef bool StatementCompiler(Compiler *compiler, const Statement *statement, Step *step);

/* comm_statements.c */
StatementCompiler compile_init, compile_child_comm, compile_end_comm, compile_suspension;

/* memory_statements.c */
StatementCompiler compile_allocation, compile_free, compile_registration, compile_deregistration,
    compile_nvshmem_init, compile_nvshmem_finalize;

/* statements.c. It takes any statement but `repeat`, and sets the kind too. */
StatementCompiler compile_statement;
