/* Unrolls a workload's repeats. */
#include "sweep/workload/compiler.h"

void walk_start(Walk *walk, const Compiler *compiler, const Value *steps)
{
    walk->compiler = compiler;
    walk->loops[0] = (Loop){.steps = steps, .round = 1, .times = 1};
    walk->depth = 0;
    walk->may_judge_leaks = false;
}

static bool open_repeat(Walk *walk, const Statement *statement)
{
    static const char *const keys[] = {"times", "steps", "check_leaks", NULL};
    const Compiler *compiler = walk->compiler;
    Loop *loop = &walk->loops[++walk->depth];
    *loop = (Loop){.steps = value_get(statement->args, "steps"), .round = 1};
    if ((statement->args && !value_check_keys(statement->args, keys, compiler->error)) ||
        !arg_flag(compiler, statement, "check_leaks", &loop->judges_leaks) ||
        !arg_count(compiler, statement, "times", loop->judges_leaks ? FEWEST_LEAK_CYCLES : 1,
                   MAX_WORKLOAD_STEPS, &loop->times))
        return false;
    if (!loop->times || !value_count(loop->steps))
        return value_fail(statement->at, compiler->error, "repeat needs `times` and `steps`");
    if (loop->judges_leaks && !walk->may_judge_leaks)
        return value_fail(statement->at, compiler->error,
                          "only one repeat can check for leaks, and not inside another, a group or "
                          "a capture");
    walk->may_judge_leaks &= !loop->judges_leaks;
    return true;
}

WalkEvent walk_next(Walk *walk, Statement *statement)
{
    while (walk->depth >= 0) {
        Loop *loop = &walk->loops[walk->depth];
        if (loop->next == value_count(loop->steps)) {
            loop->next = 0;
            walk->depth -= loop->round++ == loop->times;
            if (loop->judges_leaks)
                return WALK_CYCLE;
            continue;
        }
        if (!statement_read(value_item(loop->steps, loop->next++), statement,
                            walk->compiler->error))
            return WALK_ERROR;
        if (!g_str_equal(statement->verb, "repeat"))
            return WALK_STATEMENT;
        if (!open_repeat(walk, statement))
            return WALK_ERROR;
    }
    return WALK_END;
}
