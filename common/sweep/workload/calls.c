/* Calls, alone or inside a group or a capture, as the ops of one step. */
#include "sweep/workload/compiler.h"

#include "base/text.h"

#define DEFAULT_BYTES MIB
#define MAX_CALLS 1000000

/* The step whose ops are being gathered. */
typedef struct {
    Compiler *compiler;
    Step *step;
    Handle *graph;        /* NULL outside a capture */
    int group;            /* 0 outside a group */
    const Handle *comm;   /* of the first call */
    GPtrArray *allocated; /* by op: the name of what it allocated, until that is freed */
} Calls;

static bool append(const Calls *calls, const Statement *statement, Op op, const char *allocated)
{
    Compiler *compiler = calls->compiler;
    if (compiler->ops->len == MAX_STEP_ENTRIES)
        return value_fail(statement->at, compiler->error,
                          "a group or capture has at most %d entries; use `calls` for more",
                          MAX_STEP_ENTRIES);
    if ((calls->graph || calls->group) && ++compiler->entries > MAX_WORKLOAD_ENTRIES)
        return value_fail(statement->at, compiler->error,
                          "the workload's groups and captures have over %d entries in all; `calls` "
                          "makes many calls in one",
                          MAX_WORKLOAD_ENTRIES);
    op.group = calls->group;
    g_array_append_val(compiler->ops, op);
    g_ptr_array_add(calls->allocated, (char *)allocated);
    return true;
}

/* The op that allocated it in this capture, or -1. */
static int find_allocation(const Calls *calls, const char *name)
{
    int at = (int)calls->allocated->len - 1;
    while (at >= 0 && g_strcmp0(calls->allocated->pdata[at], name) != 0)
        at--;
    return at;
}

static bool use_buffer(const Calls *calls, const Statement *statement, Op *op)
{
    const Compiler *compiler = calls->compiler;
    const char *name = NULL;
    if (!arg_text(compiler, statement, "buffer", &name))
        return false;
    if (!name)
        return true;
    if (find_allocation(calls, name) >= 0)
        return value_fail(statement->at, compiler->error,
                          "the buffer '%s' exists only while the graph runs, so a call in it could "
                          "not be checked",
                          name);
    Handle *buffer = handle_find(compiler, statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    if (buffer->ranks.count)
        return value_fail(statement->at, compiler->error, "the buffer '%s' is not on every rank",
                          name);
    if (buffer->bytes < 2 * op_room_bytes(op, compiler->plan->ranks))
        return value_fail(statement->at, compiler->error,
                          "the buffer '%s' must hold the input and the output: twice the size, "
                          "rounded up to 256 bytes",
                          name);
    op->in_buffer = true;
    op->buffer = buffer->number;
    for (guint i = compiler->ops->len; i-- > 0;) {
        const Op *other = &g_array_index(compiler->ops, Op, i);
        if (!other->in_buffer || other->buffer != op->buffer)
            continue;
        if (!ops_are_alike(op, other))
            return value_fail(statement->at, compiler->error,
                              "another call of this step uses the buffer '%s' in another way",
                              name);
        break;
    }
    handle_need(calls->graph, buffer);
    return true;
}

/* Reads the keys of any call, of which the caller has refused those that this one does not take. */
static bool add_call(Calls *calls, const Statement *statement, Op op)
{
    Compiler *compiler = calls->compiler;
    Handle *comm = handle_find_usable(compiler, statement, "comm");
    if (!comm)
        return false;
    int ranks = plan_smallest_group(compiler->plan, comm->number);
    int last_rank = ranks ? ranks - 1 : G_MAXINT;
    int reduction = REDUCTION_SUM;
    op.comm = comm->number;
    if (!arg_size(compiler, statement, "size", 16 * GIB, &op.bytes) ||
        !arg_type(compiler, statement, &op.type) ||
        !arg_count(compiler, statement, "calls", 1, MAX_CALLS, &op.calls) ||
        !arg_choice(compiler, statement, "op", reduction_names, &reduction) ||
        !arg_count(compiler, statement, op.kind == OP_SEND ? "from" : "root", 0, last_rank,
                   &op.root) ||
        !arg_count(compiler, statement, "to", 0, last_rank, &op.to))
        return false;
    op.reduction = reduction;
    if (!calls->comm)
        step_set_comm(calls->step, comm);
    else if (calls->comm != comm)
        *calls->step->comm_name = '\0';
    calls->comm = calls->comm ? calls->comm : comm;
    handle_need(calls->graph, comm);
    return use_buffer(calls, statement, &op) && append(calls, statement, op, NULL);
}

static bool add_collective(Calls *calls, const Statement *statement, Collective collective)
{
    Op op = {.collective = collective, .bytes = DEFAULT_BYTES};
    bool has_root = collective == COLLECTIVE_BROADCAST || collective == COLLECTIVE_REDUCE ||
                    collective == COLLECTIVE_GATHER || collective == COLLECTIVE_SCATTER;
    g_autofree char *keys = g_strconcat("comm size type calls buffer", op_reduces(&op) ? " op" : "",
                                        has_root ? " root" : "", NULL);
    return statement_check_keys(calls->compiler, statement, keys) && add_call(calls, statement, op);
}

static bool add_send(Calls *calls, const Statement *statement)
{
    if (!value_get(statement->args, "from") || !value_get(statement->args, "to"))
        return value_fail(statement->at, calls->compiler->error, "send needs `from` and `to`");
    return add_call(calls, statement, (Op){.kind = OP_SEND, .bytes = DEFAULT_BYTES});
}

/* NCCL has none, so frameworks all-reduce one element. */
static bool add_barrier(Calls *calls, const Statement *statement)
{
    return add_call(calls, statement, (Op){.bytes = sizeof(float)});
}

static bool add_compute(Calls *calls, const Statement *statement)
{
    Op op = {.kind = OP_COMPUTE};
    return arg_count(calls->compiler, statement, "calls", 1, MAX_CALLS, &op.calls) &&
           append(calls, statement, op, NULL);
}

static bool add_alloc(Calls *calls, const Statement *statement)
{
    Op op = {.kind = OP_ALLOC, .bytes = DEFAULT_ALLOCATION_BYTES};
    const char *name = "buffer";
    return arg_text(calls->compiler, statement, "buffer", &name) &&
           arg_size(calls->compiler, statement, "size", MAX_ALLOCATION_BYTES, &op.bytes) &&
           append(calls, statement, op, name);
}

static bool add_free(Calls *calls, const Statement *statement)
{
    const char *name = "buffer";
    if (!arg_text(calls->compiler, statement, "buffer", &name))
        return false;
    int allocation = find_allocation(calls, name);
    if (allocation < 0)
        return value_fail(statement->at, calls->compiler->error,
                          "free: this capture has allocated no buffer '%s'", name);
    calls->allocated->pdata[allocation] = NULL;
    return append(calls, statement, (Op){.kind = OP_FREE, .buffer = allocation}, NULL);
}

static bool add_group(Calls *calls, const Statement *statement);

/* Those that are not collectives. */
static const struct {
    const char *verb, *keys;
    CallPlace first_place;
    bool (*add)(Calls *, const Statement *);
} others[] = {
    {"send", "comm from to size type calls buffer", PLACE_GROUP, add_send},
    {"barrier", "comm calls", PLACE_GROUP, add_barrier},
    {"group", "steps", PLACE_STEP, add_group},
    {"compute", "calls", PLACE_STEP, add_compute},
    {"alloc", "buffer size", PLACE_CAPTURE, add_alloc},
    {"free", "buffer", PLACE_CAPTURE, add_free},
};

void call_add_verbs(GPtrArray *verbs, CallPlace place)
{
    for (int collective = 0; collective < COLLECTIVES; collective++)
        g_ptr_array_add(verbs, (char *)collective_names[collective]);
    for (size_t i = 0; i < G_N_ELEMENTS(others) && others[i].first_place <= place; i++)
        g_ptr_array_add(verbs, (char *)others[i].verb);
}

static bool add_entry(Calls *calls, const Statement *statement, CallPlace place)
{
    g_autoptr(GPtrArray) verbs = g_ptr_array_new();
    call_add_verbs(verbs, place);
    g_ptr_array_add(verbs, NULL);
    int at = 0;
    if (!parse_choice(statement->verb, (const char *const *)verbs->pdata, &at,
                      calls->compiler->error))
        return value_blame(statement->at, calls->compiler->error);
    if (at < COLLECTIVES)
        return add_collective(calls, statement, at);
    return statement_check_keys(calls->compiler, statement, others[at - COLLECTIVES].keys) &&
           others[at - COLLECTIVES].add(calls, statement);
}

static bool add_entries(Calls *calls, const Statement *outer, const Value *steps, CallPlace place)
{
    GError **error = calls->compiler->error;
    if (!value_count(steps))
        return value_fail(outer->at, error, "%s needs `steps`", outer->verb);
    Walk walk;
    walk_start(&walk, calls->compiler, steps);
    for (Statement inner;;) {
        WalkEvent event = walk_next(&walk, &inner);
        if (event == WALK_STATEMENT && value_get(inner.args, "name"))
            return value_fail(inner.at, error, "only the whole %s takes a name", outer->verb);
        if (event != WALK_STATEMENT || !add_entry(calls, &inner, place))
            return event == WALK_END;
    }
}

static bool add_group(Calls *calls, const Statement *statement)
{
    calls->group = (int)calls->compiler->ops->len + 1;
    bool valid = add_entries(calls, statement, value_get(statement->args, "steps"), PLACE_GROUP);
    calls->group = 0;
    return valid;
}

bool compile_call(Compiler *compiler, const Statement *statement, Step *step)
{
    g_autoptr(GPtrArray) allocated = g_ptr_array_new();
    step->kind = g_str_equal(statement->verb, step_kinds[STEP_COMPUTE].word) ? STEP_COMPUTE
                                                                             : STEP_COLLECTIVE;
    return add_entry(&(Calls){.compiler = compiler, .step = step, .allocated = allocated},
                     statement, PLACE_STEP);
}

bool compile_captured(Compiler *compiler, const Statement *statement, Step *step, Handle *graph)
{
    g_autoptr(GPtrArray) allocated = g_ptr_array_new();
    Calls calls = {.compiler = compiler, .step = step, .graph = graph, .allocated = allocated};
    return add_entries(&calls, statement, graph->captured, PLACE_CAPTURE);
}
