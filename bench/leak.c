/* Repeats what long jobs repeat, and judges whether anything keeps growing. */
#include "benchmarks.h"
#include "tables/leak_table.h"

typedef enum { DESTROY, ABORT, CAPTURE, CALLS, CALLS_ALONE, VALIDATION } Pattern;
static const char *const patterns[] = {"destroy",     "abort",      "capture", "calls",
                                       "calls-alone", "validation", NULL};

#define CAPTURED_CALLS 8
#define TRAINING_CALLS 4

static const Param params[] = {
    {.name = "pattern",
     .kind = PARAM_CHOICE,
     .choices = patterns,
     .fallback = "destroy,abort,capture,calls,calls-alone,validation",
     .help = "What a cycle does"},
    {.name = "cycles",
     .kind = PARAM_COUNT,
     .min = FEWEST_LEAK_CYCLES,
     .max = 5000,
     .fallback = "48",
     .help = "How many; more show a slower leak"},
    {.name = "calls",
     .kind = PARAM_COUNT,
     .min = 1,
     .max = 1000000,
     .fallback = G_STRINGIFY(DEFAULT_LEAK_CALLS),
     .implied = G_STRINGIFY(DEFAULT_LEAK_CALLS),
     .help = "Calls in a cycle of the two `calls` patterns"},
    {.name = "size", MESSAGE_SIZE, .fallback = "4K", .implied = "4K", .help = "Each message"},
    {0},
};

static Op allreduces(const Case *item, int comm, int calls)
{
    return (Op){.comm = comm, .bytes = case_number(item, "size"), .calls = calls};
}

static void add_cycle(const Case *item, Pattern pattern, int cycle, Plan *steps)
{
    Op captured = allreduces(item, 0, CAPTURED_CALLS);
    int fresh = cycle - 1;
    switch (pattern) {
    case DESTROY:
    case ABORT:
        plan_add(steps, (Step){.kind = STEP_INIT, .index = cycle, .comm = fresh});
        plan_add_call(steps, allreduces(item, fresh, 1), "", cycle);
        plan_add(steps, (Step){.kind = pattern == ABORT ? STEP_ABORT : STEP_DESTROY,
                               .index = cycle,
                               .comm = fresh});
        break;
    case CAPTURE:
        plan_add_ops(steps, (Step){.kind = STEP_CAPTURE, .index = cycle, .graph = fresh}, &captured,
                     1);
        plan_add(steps, (Step){.kind = STEP_LAUNCH, .index = cycle, .graph = fresh});
        plan_add(steps, (Step){.kind = STEP_GRAPH_DESTROY, .index = cycle, .graph = fresh});
        break;
    case CALLS:
    case CALLS_ALONE:
        plan_add_call(steps, allreduces(item, 0, (int)case_number(item, "calls")), "", cycle);
        break;
    case VALIDATION:
        plan_add_call(steps, allreduces(item, 0, TRAINING_CALLS), "", cycle);
        plan_add_call(steps,
                      (Op){.collective = COLLECTIVE_ALLGATHER, .comm = 1, .bytes = captured.bytes},
                      "", cycle);
        break;
    }
    plan_add(steps, (Step){.kind = STEP_CYCLE, .index = cycle});
}

static void plan(const Case *item, Plan *steps)
{
    Pattern pattern = case_choice(item, &params[0]);
    if (pattern != DESTROY && pattern != ABORT)
        plan_add(steps, (Step){.kind = STEP_INIT, .members.alone = pattern == CALLS_ALONE});
    /* Older releases cannot connect a communicator while capturing. */
    if (pattern == CAPTURE)
        plan_add_call(steps, allreduces(item, 0, 1), "", 0);
    /* A quarter of the ranks validate, and at least two. */
    if (pattern == VALIDATION)
        plan_add(steps, (Step){.kind = STEP_SPLIT,
                               .comm = 1,
                               .members.ranks = {1, {{0, MAX(item->ranks / 4, 2) - 1}}}});
    for (int cycle = 1; cycle <= case_number(item, "cycles"); cycle++)
        add_cycle(item, pattern, cycle, steps);
}

static void summarise(const GPtrArray *cases, GString *out)
{
    Summary *summary = summary_new(cases, (const char *const[]){NULL}, NULL);
    summary_write_heading(summary, "Leaks", out);
    leaks_write(summary, out);
    summary_write_notes(summary, out);
}

const Benchmark leak_benchmark = {
    .name = "leak",
    .summary =
        "Repeats cycles of NCCL calls, and exits 1 if memory, descriptors or threads keep growing.",
    .params = params,
    .plan = plan,
    .summarise = summarise,
};
