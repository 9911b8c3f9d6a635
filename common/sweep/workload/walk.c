/* Unrolls a workload's repeats, or counts what they would unroll to. */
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

/* A list of steps, and how often the loops around it run it. */
typedef struct {
    const Value *steps;
    int64_t times;
    bool holds_entries;
} List;

WorkloadSize workload_size(const Value *steps, Words *params)
{
    const Compiler compiler = {.params = params};
    g_autoptr(GArray) lists = g_array_new(FALSE, FALSE, sizeof(List));
    g_array_append_vals(lists, &(List){steps, 1, false}, 1);
    int64_t counts[] = {0, 0};
    for (guint next = 0; next < lists->len; next++) {
        List list = g_array_index(lists, List, next);
        for (guint i = 0; i < value_count(list.steps); i++) {
            Statement statement = {0};
            int times = 1;
            bool repeats = statement_read(value_item(list.steps, i), &statement, NULL) &&
                           g_str_equal(statement.verb, "repeat");
            if (repeats &&
                !arg_count(&compiler, &statement, "times", 1, MAX_WORKLOAD_STEPS, &times))
                times = 1;
            List inner = {value_get(statement.args, "steps"),
                          MIN(list.times * times, MAX_WORKLOAD_ENTRIES + 1),
                          list.holds_entries || !repeats};
            if (inner.steps)
                g_array_append_val(lists, inner);
            if (list.holds_entries ? !inner.steps : !repeats)
                counts[list.holds_entries] += list.times;
        }
    }
    return (WorkloadSize){(int)MIN(counts[false], MAX_WORKLOAD_STEPS + 1),
                          (int)MIN(counts[true], MAX_WORKLOAD_ENTRIES + 1)};
}
