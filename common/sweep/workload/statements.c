/* Each statement of a workload: its keys, and what it does to the handles that it names. */
#include "sweep/workload/compiler.h"

#include "base/text.h"

/* A little is enough to show which readings see it, and a lot can hang a GPU. */
#define MAX_MANAGED_BYTES (256 * MIB)
#define DEFAULT_ALLOCATION_BYTES (64 * MIB)

static bool compile_init(Compiler *compiler, const Statement *statement, Step *step)
{
    const Handle *comm = handle_make(compiler, statement, HANDLE_COMM);
    step->comm = comm ? comm->number : 0;
    return comm && arg_flag(compiler, statement, "alone", &step->alone) &&
           arg_config(compiler, statement, &step->config);
}

/* The first of `ranks` that is not among `members`, or -1. A gap can only start where a range ends.
 */
static int first_outsider(const RankSet *ranks, const RankSet *members)
{
    for (int i = 0; i < ranks->count + members->count; i++) {
        int rank =
            i < ranks->count ? ranks->ranges[i].first : members->ranges[i - ranks->count].last + 1;
        if (ranks->count && rank_set_has(ranks, rank) && !rank_set_has(members, rank))
            return rank;
    }
    return -1;
}

static bool compile_split(Compiler *compiler, const Statement *statement, Step *step)
{
    const Handle *parent = handle_find_awake(compiler, statement, "from");
    if (!parent || !arg_ranks(compiler, statement, &step->ranks) ||
        !arg_count(compiler, statement, "groups", 1, G_MAXINT, &step->groups))
        return false;
    if (!value_get(statement->args, "comm"))
        return value_fail(statement->at, compiler->error, "split needs `comm`, the new one's name");
    int outsider = first_outsider(&step->ranks, &parent->ranks);
    if (outsider >= 0)
        return value_fail(statement->at, compiler->error, "split: rank %d is not a member of '%s'",
                          outsider, parent->name);
    step->parent = parent->number;
    if (!compile_init(compiler, statement, step))
        return false;
    Handle *comm = compiler->handles[HANDLE_COMM]->pdata[step->comm];
    comm->ranks = step->ranks.count ? step->ranks : parent->ranks;
    return true;
}

static bool compile_end_comm(Compiler *compiler, const Statement *statement, Step *step)
{
    Handle *comm = handle_find(compiler, statement, HANDLE_COMM, "comm");
    step->comm = comm ? comm->number : 0;
    return comm && handle_end(compiler, statement, comm);
}

static bool compile_suspension(Compiler *compiler, const Statement *statement, Step *step)
{
    Handle *comm = handle_find(compiler, statement, HANDLE_COMM, "comm");
    if (!comm)
        return false;
    if (comm->is_suspended == (step->kind == STEP_SUSPEND))
        return value_fail(statement->at, compiler->error, "the communicator '%s' is %s suspended",
                          comm->name, comm->is_suspended ? "already" : "not");
    comm->is_suspended = !comm->is_suspended;
    step->comm = comm->number;
    return true;
}

static bool compile_collectives(Compiler *compiler, const Statement *statement, Step *step)
{
    g_strlcpy(step->name, statement->verb, sizeof step->name);
    return compile_calls(compiler, statement, step, NULL);
}

static bool compile_capture(Compiler *compiler, const Statement *statement, Step *step)
{
    Handle *graph = handle_make(compiler, statement, HANDLE_GRAPH);
    step->graph = graph ? graph->number : 0;
    return graph && compile_calls(compiler, statement, step, graph);
}

static bool compile_graph_use(Compiler *compiler, const Statement *statement, Step *step)
{
    Handle *graph = handle_find(compiler, statement, HANDLE_GRAPH, "graph");
    if (!graph)
        return false;
    for (guint i = 0; step->kind == STEP_LAUNCH && i < graph->needs->len; i++) {
        const Handle *needed = graph->needs->pdata[i];
        if (needed->is_suspended)
            return value_fail(statement->at, compiler->error,
                              "launch: the communicator '%s' is suspended; resume it first",
                              needed->name);
    }
    step->graph = graph->number;
    return step->kind != STEP_GRAPH_DESTROY || handle_end(compiler, statement, graph);
}

static bool compile_allocation(Compiler *compiler, const Statement *statement, Step *step)
{
    Handle *buffer = handle_make(compiler, statement, HANDLE_BUFFER);
    step->bytes = DEFAULT_ALLOCATION_BYTES;
    if (!buffer || !arg_ranks(compiler, statement, &step->ranks) ||
        !arg_size(compiler, statement, step->kind == STEP_MANAGED ? MAX_MANAGED_BYTES : 1024 * GIB,
                  &step->bytes))
        return false;
    buffer->bytes = step->bytes;
    buffer->ranks = step->ranks;
    step->buffer = buffer->number;
    return true;
}

static bool compile_free(Compiler *compiler, const Statement *statement, Step *step)
{
    Handle *buffer = handle_find(compiler, statement, HANDLE_BUFFER, "buffer");
    step->buffer = buffer ? buffer->number : 0;
    return buffer && handle_end(compiler, statement, buffer);
}

static bool compile_registration(Compiler *compiler, const Statement *statement, Step *step)
{
    Handle *buffer = handle_find(compiler, statement, HANDLE_BUFFER, "buffer");
    Handle *comm = buffer ? handle_find_awake(compiler, statement, "comm") : NULL;
    if (!comm)
        return false;
    if (buffer->registered_with)
        return value_fail(statement->at, compiler->error, "the buffer '%s' is registered already",
                          buffer->name);
    if (step->kind == STEP_WINDOW_REGISTER && buffer->ranks.count)
        return value_fail(statement->at, compiler->error,
                          "a window needs the buffer '%s' on every rank", buffer->name);
    buffer->registered_with = comm;
    buffer->registered_by = step->kind;
    step->buffer = buffer->number;
    step->comm = comm->number;
    return true;
}

static bool compile_deregistration(Compiler *compiler, const Statement *statement, Step *step)
{
    StepKind opposite = step->kind == STEP_DEREGISTER ? STEP_REGISTER : STEP_WINDOW_REGISTER;
    Handle *buffer = handle_find(compiler, statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    if (!buffer->registered_with || buffer->registered_by != opposite)
        return value_fail(statement->at, compiler->error, "%s: no %s of the buffer '%s' stands",
                          statement->verb, step_kinds[opposite].word, buffer->name);
    step->buffer = buffer->number;
    step->comm = buffer->registered_with->number;
    buffer->registered_with = NULL;
    return true;
}

typedef struct {
    const char *keys;
    bool (*compile)(Compiler *, const Statement *, Step *); /* NULL if no statement has the word */
} Syntax;

/* There is no default, so that a new kind of step does not compile until it is here. */
static Syntax syntax_of(StepKind kind)
{
    switch (kind) {
    case STEP_INIT:
        return (Syntax){"comm config alone", compile_init};
    case STEP_SPLIT:
        return (Syntax){"comm from ranks groups config", compile_split};
    case STEP_DESTROY:
    case STEP_ABORT:
        return (Syntax){"comm", compile_end_comm};
    case STEP_SUSPEND:
    case STEP_RESUME:
        return (Syntax){"comm", compile_suspension};
    case STEP_CAPTURE:
        return (Syntax){"graph steps", compile_capture};
    case STEP_UPLOAD:
    case STEP_LAUNCH:
    case STEP_GRAPH_DESTROY:
        return (Syntax){"graph", compile_graph_use};
    case STEP_ALLOC:
    case STEP_MEM_ALLOC:
        return (Syntax){"buffer size ranks", compile_allocation};
    case STEP_MANAGED:
        return (Syntax){"buffer size", compile_allocation};
    case STEP_FREE:
        return (Syntax){"buffer", compile_free};
    case STEP_REGISTER:
    case STEP_WINDOW_REGISTER:
        return (Syntax){"buffer comm", compile_registration};
    case STEP_DEREGISTER:
    case STEP_WINDOW_DEREGISTER:
        return (Syntax){"buffer", compile_deregistration};
    case STEP_CONTEXT:
    case STEP_BUFFERS:
    case STEP_COLLECTIVE:
    case STEP_BANDWIDTH:
    case STEP_NVSHMEM_INIT:
    case STEP_NVSHMEM_MALLOC:
    case STEP_NVSHMEM_FREE:
    case STEP_NVSHMEM_FINALIZE:
    case STEP_CYCLE:
    case STEP_KINDS:
        break;
    }
    return (Syntax){0};
}

bool compile_statement(Compiler *compiler, const Statement *statement, Step *step)
{
    const char *verbs[STEP_KINDS + COLLECTIVES + 3] = {0};
    int count = 0;
    for (step->kind = 0; step->kind < STEP_KINDS; step->kind++) {
        Syntax syntax = syntax_of(step->kind);
        if (!syntax.compile)
            continue;
        if (g_str_equal(statement->verb, step_kinds[step->kind].word))
            return statement_check_keys(compiler, statement, syntax.keys) &&
                   syntax.compile(compiler, statement, step);
        verbs[count++] = step_kinds[step->kind].word;
    }
    verbs[count++] = "group";
    verbs[count++] = "repeat";
    memcpy(&verbs[count], collective_names, COLLECTIVES * sizeof *verbs);
    step->kind = STEP_COLLECTIVE;
    return parse_choice(statement->verb, verbs, &count, compiler->error)
               ? compile_collectives(compiler, statement, step)
               : value_blame(statement->at, compiler->error);
}
