/* The keys of each statement of a workload, and the statements about graphs. */
#include "sweep/workload/compiler.h"

static bool compile_capture(const Statement *statement, Step *step)
{
    Handle *graph = step->kind == STEP_CAPTURE ? handle_make(statement, HANDLE_GRAPH)
                                               : handle_find(statement, HANDLE_GRAPH, "graph");
    if (!graph)
        return false;
    const Value *steps = value_get(statement->args, "steps");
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
    if (!graph || !arg_flag(statement, "force", &is_forced))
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
    StatementCompiler *compile; /* NULL if no statement has the word, or it is a call */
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
