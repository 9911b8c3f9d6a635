/* Collectives, alone or inside a group or a capture, as the ops of one step. */
#include "sweep/workload/compiler.h"

#include "base/text.h"

#define DEFAULT_BYTES MIB
#define MAX_CALLS 1000000

static bool use_buffer(const Compiler *compiler, const Statement *statement, Step *step,
                       Handle *graph)
{
    Op *op = &step->ops[step->op_count];
    Handle *buffer = handle_find(compiler, statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    if (buffer->ranks.count)
        return value_fail(statement->at, compiler->error, "the buffer '%s' is not on every rank",
                          buffer->name);
    if (buffer->bytes < 2 * op_room_bytes(op, compiler->plan->ranks))
        return value_fail(statement->at, compiler->error,
                          "the buffer '%s' must hold the input and the output: twice the size, "
                          "rounded up to 256 bytes",
                          buffer->name);
    for (const Op *other = step->ops; other < op; other++) {
        if (other->in_buffer && other->buffer == buffer->number)
            return value_fail(statement->at, compiler->error,
                              "another call of this step uses the buffer '%s'", buffer->name);
    }
    op->in_buffer = true;
    op->buffer = buffer->number;
    if (graph)
        g_ptr_array_add(graph->needs, buffer);
    return true;
}

static bool add_op(Compiler *compiler, const Statement *statement, Op op, Step *step, Handle *graph)
{
    if (step->op_count == MAX_OPS)
        return value_fail(statement->at, compiler->error,
                          "a group or capture has at most %d entries; use `calls` for more",
                          MAX_OPS);
    if (!statement_check_keys(compiler, statement, "comm size type calls buffer") ||
        !arg_size(compiler, statement, 16 * GIB, &op.bytes) ||
        !arg_type(compiler, statement, &op.type) ||
        !arg_count(compiler, statement, "calls", 1, MAX_CALLS, &op.calls))
        return false;
    Handle *comm = handle_find_awake(compiler, statement, "comm");
    if (!comm)
        return false;
    op.comm = comm->number;
    step->ops[step->op_count] = op;
    if (value_get(statement->args, "buffer") && !use_buffer(compiler, statement, step, graph))
        return false;
    step->op_count++;
    if (graph)
        g_ptr_array_add(graph->needs, comm);
    return true;
}

static bool add_collective(Compiler *compiler, const Statement *statement, int group, Step *step,
                           Handle *graph)
{
    int collective = 0;
    if (!parse_choice(statement->verb, collective_names, &collective, compiler->error))
        return value_blame(statement->at, compiler->error);
    Op op = {.collective = collective, .bytes = DEFAULT_BYTES, .calls = 1, .group = group};
    return add_op(compiler, statement, op, step, graph);
}

/* The statements inside a group or a capture, or NULL with an error. */
static GArray *read_body(const Compiler *compiler, const Statement *outer)
{
    const Value *steps = value_get(outer->args, "steps");
    if (!value_count(steps)) {
        error_set(compiler->error, EXIT_BAD_INPUT, "%s needs `steps`", outer->verb);
        value_locate(outer->at, compiler->error);
        return NULL;
    }
    g_autoptr(GArray) body = g_array_new(FALSE, FALSE, sizeof(Statement));
    g_array_set_size(body, value_count(steps));
    for (guint i = 0; i < body->len; i++) {
        Statement *inner = &g_array_index(body, Statement, i);
        if (!statement_read(value_item(steps, i), inner, compiler->error) ||
            (value_get(inner->args, "name") &&
             !value_fail(inner->at, compiler->error, "only the whole %s takes a name",
                         outer->verb)))
            return NULL;
    }
    return g_steal_pointer(&body);
}

static bool add_group_or_collective(Compiler *compiler, const Statement *statement, Step *step,
                                    Handle *graph)
{
    if (!g_str_equal(statement->verb, "group"))
        return add_collective(compiler, statement, 0, step, graph);
    if (!statement_check_keys(compiler, statement, "steps"))
        return false;
    g_autoptr(GArray) body = read_body(compiler, statement);
    int group = step->op_count + 1;
    bool valid = body != NULL;
    for (guint i = 0; valid && i < body->len; i++)
        valid = add_collective(compiler, &g_array_index(body, Statement, i), group, step, graph);
    return valid;
}

bool compile_calls(Compiler *compiler, const Statement *statement, Step *step, Handle *graph)
{
    if (!graph)
        return add_group_or_collective(compiler, statement, step, NULL);
    g_autoptr(GArray) body = read_body(compiler, statement);
    bool valid = body != NULL;
    for (guint i = 0; valid && i < body->len; i++)
        valid = add_group_or_collective(compiler, &g_array_index(body, Statement, i), step, graph);
    return valid;
}
