/* Compiles a workload, and names and numbers its steps. */
#include "sweep/workload/compiler.h"

static bool name_step(const Statement *statement, Step *step)
{
    static const char *const reserved[] = {"context", "buffers", "cycle",          "init",
                                           "split",   "managed", OTHER_ALGORITHMS, NULL};
    const char *name = field_text(statement->args, "name", NULL);
    if (!name)
        return true;

    if (!text_has(name, "^[a-z][a-z0-9_]{0,30}$") || g_strv_contains(reserved, name))
        return statement_fail(statement,
                              "name: '%s' must be up to 31 of a-z, 0-9 and _, and none of context, "
                              "buffers, cycle, init, split, managed and " OTHER_ALGORITHMS,
                              name);
    g_strlcpy(step->name, name, sizeof step->name);
    return true;
}

static bool add_step(const Statement *statement)
{
    Compiler *compiler = statement->compiler;
    if (compiler->plan->steps->len >= MAX_WORKLOAD_STEPS)
        return statement_fail(statement,
                              "the workload has over %d steps; `calls` makes many calls in one",
                              MAX_WORKLOAD_STEPS);
    /* Until number_steps(), an index only says that the step is inside a loop. */
    Step step = {.index = compiler->loops};
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    g_autoptr(GPtrArray) allocated = g_ptr_array_new();
    compiler->calls = &(Calls){.step = &step, .ops = ops, .allocated = allocated};
    bool valid = compile_statement(statement, &step) && name_step(statement, &step);
    compiler->calls = NULL;
    if (valid && ops->len)
        plan_add_ops(compiler->plan, step, &g_array_index(ops, Op, 0), (int)ops->len);
    else if (valid)
        plan_add(compiler->plan, step);
    return valid;
}

/* Steps of one name count from 1, unless there is only one and it is in no loop. */
static void number_steps(Plan *plan)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint seq = PLAN_SETUP_STEPS; seq < plan->steps->len; seq++) {
        Step *step = &g_array_index(plan->steps, Step, seq);
        Step *before = g_hash_table_lookup(latest, step->name);
        if (before)
            before->index = MAX(before->index, 1);
        step->index = before ? before->index + 1 : MIN(step->index, 1);
        g_hash_table_insert(latest, step->name, step);
    }
}

bool workload_compile(const Value *steps, Words *params, Plan *plan, GError **error)
{
    Compiler compiler = {.params = params, .plan = plan, .error = error};
    for (int kind = 0; kind < HANDLE_KINDS; kind++) {
        compiler.handles[kind] = g_ptr_array_new_with_free_func(handle_free);
        compiler.latest[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    bool compiled = walk_steps(&compiler, steps, add_step);
    for (int kind = 0; kind < HANDLE_KINDS; kind++) {
        g_ptr_array_unref(compiler.handles[kind]);
        g_hash_table_unref(compiler.latest[kind]);
    }
    if (compiled)
        number_steps(plan);
    return compiled;
}

/* NOLINTNEXTLINE(misc-no-recursion): a document is at most DOCUMENT_MAX_DEPTH deep. */
bool workload_uses_nvshmem(const Value *steps)
{
    for (guint i = 0; i < value_count(steps); i++) {
        Statement statement;
        if (statement_read(&(Compiler){0}, value_item(steps, i), &statement) &&
            (g_str_equal(statement.verb, step_kinds[STEP_NVSHMEM_INIT].word) ||
             workload_uses_nvshmem(value_get(statement.args.map, "steps"))))
            return true;
    }
    return false;
}
