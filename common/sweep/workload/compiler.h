/* What the parts of the workload compiler share. */
#pragma once

#include "sweep/workload/workload.h"

typedef enum { HANDLE_COMM, HANDLE_GRAPH, HANDLE_BUFFER, HANDLE_KINDS } HandleKind;

/* A communicator, graph or buffer, as it stands at the step being compiled. */
typedef struct Handle {
    HandleKind kind;
    char *name;
    int number;
    const Value *ended_by; /* NULL while it is alive */
    GPtrArray *needs;      /* a graph: the communicators and buffers that it captured */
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
    int depth; /* of repeats */
    bool judges_leaks;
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
bool arg_size(const Compiler *compiler, const Statement *statement, int64_t max, int64_t *bytes);
bool arg_flag(const Compiler *compiler, const Statement *statement, const char *key, bool *flag);
bool arg_type(const Compiler *compiler, const Statement *statement, DataType *type);
bool arg_ranks(const Compiler *compiler, const Statement *statement, RankSet *ranks);
bool arg_config(const Compiler *compiler, const Statement *statement, Config *config);

/* Refuses a key that is not among `keys` (space-separated) or `name`. */
bool statement_check_keys(const Compiler *compiler, const Statement *statement, const char *keys);

/* handles.c. A name stands for the latest live handle that has it, so a loop can make several. */

void handle_free(gpointer handle);
Handle *handle_make(Compiler *compiler, const Statement *statement, HandleKind kind);

/* The live handle that `key` names, or that has its kind's default name. NULL, with an error, if
 * none. */
Handle *handle_find(const Compiler *compiler, const Statement *statement, HandleKind kind,
                    const char *key);

/* Likewise for a communicator that is about to be used, so must not be suspended. */
Handle *handle_find_awake(const Compiler *compiler, const Statement *statement, const char *key);

/* Refuses to end a handle that a live graph or a registration needs. */
bool handle_end(Compiler *compiler, const Statement *statement, Handle *handle);

/* calls.c */

/* Adds the ops of a collective, or of the steps inside a group or capture. `graph` may be NULL. */
bool compile_calls(Compiler *compiler, const Statement *statement, Step *step, Handle *graph);

/* statements.c */

/* Compiles any statement but `repeat` into one step. */
bool compile_statement(Compiler *compiler, const Statement *statement, Step *step);
