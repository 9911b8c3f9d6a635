/* Compiles a workload, and names and numbers its steps. */
#include "sweep/workload/compiler.h"

static bool name_step(const Compiler *compiler, const Statement *statement, Step *step)
{
    static const char *const reserved[] = {"context", "buffers", "cycle", "init",
                                           "split",   "managed", NULL};
    const char *name = NULL;
    if (!arg_text(compiler, statement, "name", &name))
        return false;
    if (!name)
        return true;

    if (!g_regex_match_simple("^[a-z][a-z0-9_]{0,30}$", name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                              0) ||
        g_strv_contains(reserved, name))
        return value_fail(statement->at, compiler->error,
                          "name: '%s' must be up to 31 of a-z, 0-9 and _, and none of context, "
                          "buffers, cycle, init, split and managed",
                          name);
    g_strlcpy(step->name, name, sizeof step->name);
    return true;
}

static bool add_step(Compiler *compiler, const Statement *statement, int depth)
{
    /* Until number_steps(), an index only says that the step is inside a loop. */
    Step step = {.index = depth};
    if (compiler->plan->steps->len >= MAX_WORKLOAD_STEPS)
        return value_fail(statement->at, compiler->error,
                          "the workload has over %d steps; `calls` makes many calls in one",
                          MAX_WORKLOAD_STEPS);
    g_array_set_size(compiler->ops, 0);
    if (!compile_statement(compiler, statement, &step) || !name_step(compiler, statement, &step))
        return false;
    if (compiler->ops->len)
        plan_add_ops(compiler->plan, step, &g_array_index(compiler->ops, Op, 0),
                     (int)compiler->ops->len);
    else
        plan_add(compiler->plan, step);
    return true;
}

static bool unroll(Compiler *compiler, const Value *steps)
{
    Walk walk;
    walk_start(&walk, compiler, steps);
    walk.may_judge_leaks = true;
    for (Statement statement;;) {
        WalkEvent event = walk_next(&walk, &statement);
        if (event == WALK_CYCLE)
            plan_add(compiler->plan, (Step){.kind = STEP_CYCLE, .index = 1});
        else if (event != WALK_STATEMENT || !add_step(compiler, &statement, walk.depth))
            return event == WALK_END;
    }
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
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    Compiler compiler = {.params = params, .plan = plan, .ops = ops, .error = error};
    for (int kind = 0; kind < HANDLE_KINDS; kind++) {
        compiler.handles[kind] = g_ptr_array_new_with_free_func(handle_free);
        compiler.latest[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    bool compiled = unroll(&compiler, steps);
    for (int kind = 0; kind < HANDLE_KINDS; kind++) {
        g_ptr_array_unref(compiler.handles[kind]);
        g_hash_table_unref(compiler.latest[kind]);
    }
    if (compiled)
        number_steps(plan);
    return compiled;
}

bool workload_uses_nvshmem(const Value *steps)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    g_ptr_array_add(lists, (Value *)steps);
    for (guint list = 0; list < lists->len; list++) {
        for (guint i = 0; i < value_count(lists->pdata[list]); i++) {
            Statement statement;
            if (!statement_read(value_item(lists->pdata[list], i), &statement, NULL))
                continue;
            if (g_str_equal(statement.verb, step_kinds[STEP_NVSHMEM_INIT].word))
                return true;
            g_ptr_array_add(lists, (Value *)value_get(statement.args, "steps"));
        }
    }
    return false;
}
