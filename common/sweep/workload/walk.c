/* Unrolls a workload's repeats. */
#include "sweep/workload/compiler.h"

/* NOLINTBEGIN(misc-no-recursion): a document is at most DOCUMENT_MAX_DEPTH deep. */
static bool walk_repeat(const Statement *statement, StatementAdder *add)
{
    static const char *const keys[] = {"times", "steps", "check_leaks", NULL};
    Compiler *compiler = statement->compiler;
    const Value *steps = value_get(statement->args, "steps");
    bool checks_leaks = false;
    int times = 0;
    if ((statement->args && !value_check_keys(statement->args, keys, compiler->error)) ||
        !arg_flag(statement, "check_leaks", &checks_leaks) ||
        !arg_count(statement, "times", checks_leaks ? FEWEST_LEAK_CYCLES : 1, MAX_WORKLOAD_STEPS,
                   &times))
        return false;
    if (!times || !value_count(steps))
        return statement_fail(statement, "repeat needs `times` and `steps`");
    if (checks_leaks && (compiler->checks_leaks || compiler->calls))
        return statement_fail(
            statement,
            "only one repeat can check for leaks, and not inside another, a group or a capture");
    compiler->checks_leaks |= checks_leaks;
    compiler->loops++;
    for (int round = 0; round < times; round++) {
        if (!walk_steps(compiler, steps, add))
            return false;
        if (checks_leaks)
            plan_add(compiler->plan, (Step){.kind = STEP_CYCLE, .index = 1});
    }
    compiler->loops--;
    return true;
}

bool walk_steps(Compiler *compiler, const Value *steps, StatementAdder *add)
{
    for (guint i = 0; i < value_count(steps); i++) {
        Statement statement;
        if (!statement_read(compiler, value_item(steps, i), &statement))
            return false;
        if (g_str_equal(statement.verb, "repeat") ? !walk_repeat(&statement, add)
                                                  : !add(&statement))
            return false;
    }
    return true;
}
/* NOLINTEND(misc-no-recursion) */
