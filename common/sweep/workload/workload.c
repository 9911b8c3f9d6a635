/* Unrolls a workload's repeats, and names and numbers its steps. */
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
    /* Reports know these by their names. */
    if (g_strv_contains(reserved, statement->verb))
        return value_fail(statement->at, compiler->error, "%s keeps its name", statement->verb);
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

static bool add_step(Compiler *compiler, const Statement *statement)
{
    /* Until number_steps(), an index only says that the step is inside a loop. */
    Step step = {.index = compiler->depth};
    if (compiler->plan->steps->len >= MAX_WORKLOAD_STEPS)
        return value_fail(statement->at, compiler->error,
                          "the workload has over %d steps; `calls` makes many calls in one",
                          MAX_WORKLOAD_STEPS);
    if (!compile_statement(compiler, statement, &step) || !name_step(compiler, statement, &step))
        return false;
    plan_add(compiler->plan, step);
    return true;
}

/* A list of steps that is being gone through, some number of times. */
typedef struct {
    const Value *steps;
    guint next;
    int round, times;
    bool judges_leaks;
} Loop;

static bool open_repeat(Compiler *compiler, const Statement *statement, Loop *loop)
{
    static const char *const keys[] = {"times", "steps", "check_leaks", NULL};
    *loop = (Loop){.steps = value_get(statement->args, "steps"), .round = 1};
    if ((statement->args && !value_check_keys(statement->args, keys, compiler->error)) ||
        !arg_flag(compiler, statement, "check_leaks", &loop->judges_leaks) ||
        !arg_count(compiler, statement, "times", loop->judges_leaks ? FEWEST_LEAK_CYCLES : 1,
                   MAX_WORKLOAD_STEPS, &loop->times))
        return false;
    if (!loop->times || !value_count(loop->steps))
        return value_fail(statement->at, compiler->error, "repeat needs `times` and `steps`");
    if (loop->judges_leaks && compiler->judges_leaks)
        return value_fail(statement->at, compiler->error,
                          "only one repeat can check for leaks, and not inside another");
    compiler->judges_leaks |= loop->judges_leaks;
    return true;
}

static bool unroll(Compiler *compiler, const Value *steps)
{
    Loop loops[DOCUMENT_MAX_DEPTH + 1] = {{.steps = steps, .round = 1, .times = 1}};
    while (compiler->depth >= 0) {
        Loop *loop = &loops[compiler->depth];
        if (loop->next == value_count(loop->steps)) {
            if (loop->judges_leaks)
                plan_end_cycle(compiler->plan, loop->round);
            loop->next = 0;
            compiler->depth -= loop->round++ == loop->times;
            continue;
        }
        Statement statement;
        if (!statement_read(value_item(loop->steps, loop->next++), &statement, compiler->error))
            return false;
        bool repeats = g_str_equal(statement.verb, "repeat");
        if (repeats ? !open_repeat(compiler, &statement, loop + 1)
                    : !add_step(compiler, &statement))
            return false;
        compiler->depth += repeats;
    }
    return true;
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
    for (int kind = 0; kind < HANDLE_KINDS; kind++)
        compiler.handles[kind] = g_ptr_array_new_with_free_func(handle_free);
    bool compiled = unroll(&compiler, steps);
    for (int kind = 0; kind < HANDLE_KINDS; kind++)
        g_ptr_array_unref(compiler.handles[kind]);
    if (compiled)
        number_steps(plan);
    return compiled;
}

static int times_of(const Compiler *compiler, const Statement *repeat)
{
    int times = 1;
    return arg_count(compiler, repeat, "times", 1, MAX_WORKLOAD_STEPS, &times) ? times : 1;
}

int workload_count_steps(const Value *steps, Words *params)
{
    const Compiler compiler = {.params = params};
    /* Here `times` counts the rounds of the outer loops too. */
    Loop loops[DOCUMENT_MAX_DEPTH + 1] = {{.steps = steps, .times = 1}};
    int count = 0;
    for (int depth = 0; depth >= 0 && count < MAX_WORKLOAD_STEPS;) {
        Loop *loop = &loops[depth];
        Statement statement;
        if (loop->next == value_count(loop->steps)) {
            depth--;
        } else if (statement_read(value_item(loop->steps, loop->next++), &statement, NULL) &&
                   g_str_equal(statement.verb, "repeat")) {
            int64_t times = (int64_t)loop->times * times_of(&compiler, &statement);
            loops[++depth] = (Loop){.steps = value_get(statement.args, "steps"),
                                    .times = (int)MIN(times, MAX_WORKLOAD_STEPS)};
        } else {
            count += loop->times;
        }
    }
    return MIN(count, MAX_WORKLOAD_STEPS);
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
