/* Compiles each statement that is not a call into its step. */
#include "sweep/workload/compiler.h"

/* A little is enough to show which readings see it, and a lot can hang a GPU. */
#define MAX_MANAGED_BYTES (256 * MIB)

/* The first of `ranks` that is not among `members`, or -1. A gap starts only where a range ends. */
static int first_outsider(const Statement *statement, const RankSet *ranks, const RankSet *members)
{
    int size = statement->compiler->plan->ranks;
    RankSet all = {1, {{0, MAX(size - 1, 0)}}};
    if (!ranks->count && !size)
        return -1;
    ranks = ranks->count ? ranks : &all;
    for (int i = 0; i < ranks->count + members->count; i++) {
        int rank =
            i < ranks->count ? ranks->ranges[i].first : members->ranges[i - ranks->count].last + 1;
        if (rank_set_has(ranks, rank) && !rank_set_has(members, rank))
            return rank;
    }
    return -1;
}

/* `parent` is NULL for an init. */
static bool make_comm(const Statement *statement, const Handle *parent, Step *step)
{
    Grouping *members = &step->members;
    Handle *comm = handle_make(statement, HANDLE_COMM);
    if (!arg_ranks(statement, &members->ranks) ||
        !field_count(statement->args, "groups", 1, G_MAXINT, &members->groups) ||
        !field_count(statement->args, "stride", 1, G_MAXINT, &members->stride) ||
        !field_flag(statement->args, "alone", &members->alone) ||
        !arg_config(statement, &step->config))
        return false;
    if (members->alone && (members->groups || members->stride))
        return statement_fail(statement,
                              "`alone` makes groups of one, so it takes no `groups` or `stride`");
    step_set_comm(step, comm);
    comm->ranks = parent && !members->ranks.count ? parent->ranks : members->ranks;
    int outsider = parent ? first_outsider(statement, &comm->ranks, &parent->ranks) : -1;
    if (outsider >= 0)
        return statement_fail(statement, "%s: rank %d is not a member of '%s'", statement->verb,
                              outsider, parent->name);
    /* To give it its parent's name says that it takes the parent's place. */
    const Handle *hidden = comm->hides;
    comm->hides_ranks =
        hidden && hidden != parent &&
        (first_outsider(statement, &hidden->ranks, &comm->ranks) >= 0 || hidden->hides_ranks);
    return true;
}

static bool compile_init(const Statement *statement, Step *step)
{
    return make_comm(statement, NULL, step);
}

static bool compile_child_comm(const Statement *statement, Step *step)
{
    const Handle *parent = handle_find_usable(statement, "from");
    if (!parent)
        return false;
    if (!value_get(statement->args.map, "comm"))
        return statement_fail(statement, "%s needs `comm`, the new one's name", statement->verb);
    step->parent = parent->number;
    if (!make_comm(statement, parent, step))
        return false;
    bool is_unknown =
        !statement->compiler->plan->ranks && !parent->ranks.count && step->members.ranks.count;
    return step->kind != STEP_SHRINK || is_unknown ||
           first_outsider(statement, &parent->ranks, &step->members.ranks) >= 0 ||
           statement_fail(
               statement,
               "shrink needs `ranks`, those that stay, and NCCL needs at least one to leave");
}

static bool compile_end_comm(const Statement *statement, Step *step)
{
    Handle *comm = handle_find(statement, HANDLE_COMM, "comm");
    if (comm)
        step_set_comm(step, comm);
    return comm && handle_end(statement, comm);
}

static bool compile_suspension(const Statement *statement, Step *step)
{
    Handle *comm = handle_find(statement, HANDLE_COMM, "comm");
    if (!comm)
        return false;
    if (comm->is_suspended == (step->kind == STEP_SUSPEND))
        return statement_fail(statement, "the communicator '%s' is %s suspended", comm->name,
                              comm->is_suspended ? "already" : "not");
    comm->is_suspended = !comm->is_suspended;
    step_set_comm(step, comm);
    return true;
}

static bool check_nvshmem_runs(const Statement *statement)
{
    return statement->compiler->nvshmem_init ||
           statement_fail(statement, "%s needs nvshmem_init first", statement->verb);
}

static bool compile_allocation(const Statement *statement, Step *step)
{
    if (step->kind == STEP_NVSHMEM_MALLOC && !check_nvshmem_runs(statement))
        return false;
    step->bytes = DEFAULT_ALLOCATION_BYTES;
    step->leaves_free = value_get(statement->args.map, "leave_free") != NULL;
    if (step->leaves_free && value_get(statement->args.map, "size"))
        return statement_fail(statement, "give `size` or `leave_free`, not both");
    Handle *buffer = handle_make(statement, HANDLE_BUFFER);
    if (!arg_ranks(statement, &step->members.ranks) ||
        !field_size(statement->args, step->leaves_free ? "leave_free" : "size", 1,
                    step->kind == STEP_MANAGED ? MAX_MANAGED_BYTES : MAX_ALLOCATION_BYTES,
                    &step->bytes))
        return false;
    buffer->made_by = step->kind;
    buffer->bytes = step->leaves_free ? 0 : step->bytes;
    buffer->ranks = step->members.ranks;
    step->buffer = buffer->number;
    return true;
}

static bool compile_free(const Statement *statement, Step *step)
{
    Handle *buffer = handle_find(statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    StepKind right = buffer->made_by == STEP_NVSHMEM_MALLOC ? STEP_NVSHMEM_FREE : STEP_FREE;
    if (step->kind != right)
        return statement_fail(statement, "the buffer '%s' came from %s; use %s", buffer->name,
                              step_kinds[buffer->made_by].word, step_kinds[right].word);
    step->buffer = buffer->number;
    return handle_end(statement, buffer);
}

static bool compile_registration(const Statement *statement, Step *step)
{
    Handle *buffer = handle_find(statement, HANDLE_BUFFER, "buffer");
    Handle *comm = buffer ? handle_find_usable(statement, "comm") : NULL;
    if (!comm)
        return false;
    if (buffer->registered_with)
        return statement_fail(statement, "the buffer '%s' is registered already", buffer->name);
    if (step->kind == STEP_WINDOW_REGISTER && buffer->ranks.count)
        return statement_fail(statement, "a window needs the buffer '%s' on every rank",
                              buffer->name);
    buffer->registered_with = comm;
    buffer->registered_by = step->kind;
    step->buffer = buffer->number;
    comm->users++;
    step_set_comm(step, comm);
    return true;
}

static bool compile_deregistration(const Statement *statement, Step *step)
{
    StepKind opposite = step->kind == STEP_DEREGISTER ? STEP_REGISTER : STEP_WINDOW_REGISTER;
    Handle *buffer = handle_find(statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    if (!buffer->registered_with || buffer->registered_by != opposite)
        return statement_fail(statement, "%s: no %s of the buffer '%s' stands", statement->verb,
                              step_kinds[opposite].word, buffer->name);
    step->buffer = buffer->number;
    step_set_comm(step, buffer->registered_with);
    buffer->registered_with->users--;
    buffer->registered_with = NULL;
    return true;
}

static bool compile_nvshmem_init(const Statement *statement, Step *step G_GNUC_UNUSED)
{
    Compiler *compiler = statement->compiler;
    if (compiler->nvshmem_init)
        return statement_fail(statement, "NVSHMEM runs since line %d; nvshmem_finalize it first",
                              compiler->nvshmem_init->line);
    compiler->nvshmem_init = statement->at;
    compiler->first_nvshmem_buffer = compiler->handles[HANDLE_BUFFER]->len;
    return true;
}

/* Its heap goes with it. */
static bool compile_nvshmem_finalize(const Statement *statement, Step *step G_GNUC_UNUSED)
{
    Compiler *compiler = statement->compiler;
    const GPtrArray *buffers = compiler->handles[HANDLE_BUFFER];
    bool valid = check_nvshmem_runs(statement);
    for (guint i = compiler->first_nvshmem_buffer; valid && i < buffers->len; i++) {
        Handle *buffer = buffers->pdata[i];
        if (buffer->made_by == STEP_NVSHMEM_MALLOC && !buffer->ended_by)
            valid = handle_end(statement, buffer);
    }
    compiler->nvshmem_init = NULL;
    return valid;
}

static bool compile_capture(const Statement *statement, Step *step)
{
    Handle *graph = step->kind == STEP_CAPTURE ? handle_make(statement, HANDLE_GRAPH)
                                               : handle_find(statement, HANDLE_GRAPH, "graph");
    if (!graph)
        return false;
    const Value *steps = value_get(statement->args.map, "steps");
    step->graph = graph->number;
    graph->captured = steps ? steps : graph->captured;
    handle_drop_needs(graph);
    statement->compiler->calls->graph = graph;
    return compile_entries(statement, graph->captured);
}

static bool compile_launch(const Statement *statement, Step *step)
{
    bool is_forced = false;
    Handle *graph = handle_find(statement, HANDLE_GRAPH, "graph");
    if (!graph || !field_flag(statement->args, "force", &is_forced))
        return false;
    step->graph = graph->number;
    for (guint i = 0; step->kind == STEP_LAUNCH && !is_forced && i < graph->needs->len; i++) {
        const Handle *needed = graph->needs->pdata[i];
        if (needed->is_suspended)
            return statement_fail(statement,
                                  "launch: the communicator '%s' is suspended; resume it first",
                                  needed->name);
        if (needed->ended_by)
            return statement_fail(statement,
                                  "launch: the graph captured '%s', which was ended on line %d",
                                  needed->name, needed->ended_by->line);
    }
    return true;
}

static bool compile_graph_destroy(const Statement *statement, Step *step)
{
    Handle *graph = handle_find(statement, HANDLE_GRAPH, "graph");
    step->graph = graph ? graph->number : 0;
    return graph && handle_end(statement, graph);
}

typedef struct {
    const char *keys;
    /* NULL if no statement has the word, or it is a call. The step has its kind already. */
    bool (*compile)(const Statement *statement, Step *step);
} Syntax;

/* There is no default, so that a new kind of step does not compile until it is here. */
static Syntax syntax_of(StepKind kind)
{
    switch (kind) {
    case STEP_INIT:
        return (Syntax){"comm ranks groups stride alone config", compile_init};
    case STEP_SPLIT:
        return (Syntax){"comm from ranks groups stride config", compile_child_comm};
    case STEP_SHRINK:
        return (Syntax){"comm from ranks config", compile_child_comm};
    case STEP_DESTROY:
    case STEP_ABORT:
        return (Syntax){"comm force", compile_end_comm};
    case STEP_SUSPEND:
    case STEP_RESUME:
        return (Syntax){"comm", compile_suspension};
    case STEP_CAPTURE:
    case STEP_GRAPH_UPDATE:
        return (Syntax){"graph steps", compile_capture};
    case STEP_UPLOAD:
        return (Syntax){"graph", compile_launch};
    case STEP_LAUNCH:
        return (Syntax){"graph force", compile_launch};
    case STEP_GRAPH_DESTROY:
        return (Syntax){"graph", compile_graph_destroy};
    case STEP_ALLOC:
        return (Syntax){"buffer size leave_free ranks", compile_allocation};
    case STEP_MEM_ALLOC:
        return (Syntax){"buffer size ranks", compile_allocation};
    case STEP_MANAGED:
    case STEP_NVSHMEM_MALLOC:
        return (Syntax){"buffer size", compile_allocation};
    case STEP_FREE:
    case STEP_NVSHMEM_FREE:
        return (Syntax){"buffer force", compile_free};
    case STEP_REGISTER:
    case STEP_WINDOW_REGISTER:
        return (Syntax){"buffer comm", compile_registration};
    case STEP_DEREGISTER:
    case STEP_WINDOW_DEREGISTER:
        return (Syntax){"buffer", compile_deregistration};
    case STEP_NVSHMEM_INIT:
        return (Syntax){"", compile_nvshmem_init};
    case STEP_NVSHMEM_FINALIZE:
        return (Syntax){"force", compile_nvshmem_finalize};
    case STEP_CONTEXT:
    case STEP_BUFFERS:
    case STEP_COLLECTIVE:
    case STEP_COMPUTE:
    case STEP_BANDWIDTH:
    case STEP_CYCLE:
    case STEP_KINDS:
        break;
    }
    return (Syntax){0};
}

bool compile_statement(const Statement *statement, Step *step)
{
    g_autoptr(GPtrArray) verbs = g_ptr_array_new();
    /* Not its kind's default name: NVSHMEM's steps would pass for NCCL's. */
    g_strlcpy(step->name, statement->verb, sizeof step->name);
    for (step->kind = 0; step->kind < STEP_KINDS; step->kind++) {
        Syntax syntax = syntax_of(step->kind);
        if (!syntax.compile)
            continue;
        if (g_str_equal(statement->verb, step_kinds[step->kind].word))
            return statement_check_keys(statement, syntax.keys) && syntax.compile(statement, step);
        g_ptr_array_add(verbs, (char *)step_kinds[step->kind].word);
    }
    g_ptr_array_add(verbs, (char *)"repeat");
    bool computes = g_str_equal(statement->verb, step_kinds[STEP_COMPUTE].word);
    step->kind = computes ? STEP_COMPUTE : STEP_COLLECTIVE;
    return compile_call(statement, verbs);
}
