/* Calls, alone or inside a group or a capture, as the ops of one step. */
#include "sweep/workload/compiler.h"

#define DEFAULT_BYTES MIB
#define MAX_CALLS 1000000

/* Where a call stands. Each place takes the verbs of those before it, and more. */
typedef enum { PLACE_GROUP, PLACE_STEP, PLACE_CAPTURE } CallPlace;

static bool append(const Statement *statement, Op op, const char *allocated)
{
    Calls *calls = statement->compiler->calls;
    if (calls->ops->len == MAX_STEP_ENTRIES)
        return statement_fail(statement,
                              "a group or capture has at most %d entries; use `calls` for more",
                              MAX_STEP_ENTRIES);
    if ((calls->graph || calls->group) && ++statement->compiler->entries > MAX_WORKLOAD_ENTRIES)
        return statement_fail(statement,
                              "the workload's groups and captures have over %d entries in all; "
                              "`calls` makes many calls in one",
                              MAX_WORKLOAD_ENTRIES);
    op.group = calls->group;
    g_array_append_val(calls->ops, op);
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

static bool use_buffer(const Statement *statement, Op *op)
{
    const Calls *calls = statement->compiler->calls;
    const char *name = field_text(statement->args, "buffer", NULL);
    if (!name)
        return true;
    if (find_allocation(calls, name) >= 0)
        return statement_fail(statement,
                              "the buffer '%s' exists only while the graph runs, so a call in "
                              "it could not be checked",
                              name);
    Handle *buffer = handle_find(statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    if (buffer->ranks.count)
        return statement_fail(statement, "the buffer '%s' is not on every rank", name);
    if (buffer->bytes < 2 * op_room_bytes(op, statement->compiler->plan->ranks))
        return statement_fail(statement,
                              "the buffer '%s' must hold the input and the output: twice the size, "
                              "rounded up to 256 bytes",
                              name);
    op->in_buffer = true;
    op->buffer = buffer->number;
    for (guint i = calls->ops->len; i-- > 0;) {
        const Op *other = &g_array_index(calls->ops, Op, i);
        if (!other->in_buffer || other->buffer != op->buffer)
            continue;
        if (!ops_are_alike(op, other))
            return statement_fail(
                statement, "another call of this step uses the buffer '%s' in another way", name);
        break;
    }
    handle_need(calls->graph, buffer);
    return true;
}

static bool read_type(Fields args, int *type)
{
    static const char *const short_names[TYPES] = {
        [TYPE_FLOAT32] = "fp32",  [TYPE_FLOAT64] = "fp64",    [TYPE_FLOAT16] = "fp16",
        [TYPE_BFLOAT16] = "bf16", [TYPE_FLOAT8_E4M3] = "fp8",
    };
    for (*type = 0; *type < TYPES; ++*type) {
        if (g_strcmp0(field_text(args, "type", "fp32"), short_names[*type]) == 0)
            return true;
    }
    return field_choice(args, "type", type_names, type);
}

/* Reads the keys of any call, of which the caller has refused those that this one does not take. */
static bool add_call(const Statement *statement, Op op)
{
    Calls *calls = statement->compiler->calls;
    Handle *comm = handle_find_usable(statement, "comm");
    if (!comm)
        return false;
    int ranks = plan_smallest_group(statement->compiler->plan, comm->number);
    int last_rank = ranks ? ranks - 1 : G_MAXINT;
    int type = TYPE_FLOAT32;
    int reduction = REDUCTION_SUM;
    op.comm = comm->number;
    if (!field_size(statement->args, "size", 1, 16 * GIB, &op.bytes) ||
        !read_type(statement->args, &type) ||
        !field_count(statement->args, "calls", 1, MAX_CALLS, &op.calls) ||
        !field_choice(statement->args, "op", reduction_names, &reduction) ||
        !field_count(statement->args, op.kind == OP_SEND ? "from" : "root", 0, last_rank,
                     &op.root) ||
        !field_count(statement->args, "to", 0, last_rank, &op.to))
        return false;
    op.type = type;
    op.reduction = reduction;
    if (!calls->comm)
        step_set_comm(calls->step, comm);
    else if (calls->comm != comm)
        *calls->step->comm_name = '\0';
    calls->comm = calls->comm ? calls->comm : comm;
    handle_need(calls->graph, comm);
    return use_buffer(statement, &op) && append(statement, op, NULL);
}

static bool add_collective(const Statement *statement, Collective collective)
{
    Op op = {.collective = collective, .bytes = DEFAULT_BYTES};
    bool has_root = collective == COLLECTIVE_BROADCAST || collective == COLLECTIVE_REDUCE ||
                    collective == COLLECTIVE_GATHER || collective == COLLECTIVE_SCATTER;
    g_autofree char *keys = g_strconcat("comm size type calls buffer", op_reduces(&op) ? " op" : "",
                                        has_root ? " root" : "", NULL);
    return statement_check_keys(statement, keys) && add_call(statement, op);
}

static bool add_send(const Statement *statement)
{
    if (!value_get(statement->args.map, "from") || !value_get(statement->args.map, "to"))
        return statement_fail(statement, "send needs `from` and `to`");
    return add_call(statement, (Op){.kind = OP_SEND, .bytes = DEFAULT_BYTES});
}

/* NCCL has none, so frameworks all-reduce one element. */
static bool add_barrier(const Statement *statement)
{
    return add_call(statement, (Op){.bytes = sizeof(float)});
}

static bool add_compute(const Statement *statement)
{
    Op op = {.kind = OP_COMPUTE};
    return field_count(statement->args, "calls", 1, MAX_CALLS, &op.calls) &&
           append(statement, op, NULL);
}

static bool add_alloc(const Statement *statement)
{
    Op op = {.kind = OP_ALLOC, .bytes = DEFAULT_ALLOCATION_BYTES};
    return field_size(statement->args, "size", 1, MAX_ALLOCATION_BYTES, &op.bytes) &&
           append(statement, op, field_text(statement->args, "buffer", "buffer"));
}

static bool add_free(const Statement *statement)
{
    const char *name = field_text(statement->args, "buffer", "buffer");
    int allocation = find_allocation(statement->compiler->calls, name);
    if (allocation < 0)
        return statement_fail(statement, "free: this capture has allocated no buffer '%s'", name);
    statement->compiler->calls->allocated->pdata[allocation] = NULL;
    return append(statement, (Op){.kind = OP_FREE, .buffer = allocation}, NULL);
}

static bool add_group(const Statement *statement)
{
    Calls *calls = statement->compiler->calls;
    calls->group = (int)calls->ops->len + 1;
    bool valid = compile_entries(statement, value_get(statement->args.map, "steps"));
    calls->group = 0;
    return valid;
}

/* Those that are not collectives. */
static const struct {
    const char *verb, *keys;
    CallPlace first_place;
    StatementAdder *add;
} others[] = {
    {"send", "comm from to size type calls buffer", PLACE_GROUP, add_send},
    {"barrier", "comm calls", PLACE_GROUP, add_barrier},
    {"group", "steps", PLACE_STEP, add_group},
    {"compute", "calls", PLACE_STEP, add_compute},
    {"alloc", "buffer size", PLACE_CAPTURE, add_alloc},
    {"free", "buffer", PLACE_CAPTURE, add_free},
};

bool compile_call(const Statement *statement, GPtrArray *verbs)
{
    const Calls *calls = statement->compiler->calls;
    CallPlace place = calls->group ? PLACE_GROUP : calls->graph ? PLACE_CAPTURE : PLACE_STEP;
    for (int collective = 0; collective < COLLECTIVES; collective++) {
        if (g_str_equal(statement->verb, collective_names[collective]))
            return add_collective(statement, collective);
        g_ptr_array_add(verbs, (char *)collective_names[collective]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others) && others[i].first_place <= place; i++) {
        if (g_str_equal(statement->verb, others[i].verb))
            return statement_check_keys(statement, others[i].keys) && others[i].add(statement);
        g_ptr_array_add(verbs, (char *)others[i].verb);
    }
    g_ptr_array_add(verbs, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)verbs->pdata);
    return statement_fail(statement, "'%s' is not one of %s", statement->verb, list);
}

static bool add_entry(const Statement *statement)
{
    const Calls *calls = statement->compiler->calls;
    g_autoptr(GPtrArray) verbs = g_ptr_array_new();
    if (value_get(statement->args.map, "name"))
        return statement_fail(statement, "only the whole %s takes a name",
                              calls->group ? "group" : calls->step->name);
    return compile_call(statement, verbs);
}

bool compile_entries(const Statement *statement, const Value *steps)
{
    return value_count(steps) ? walk_steps(statement->compiler, steps, add_entry)
                              : statement_fail(statement, "%s needs `steps`", statement->verb);
}
