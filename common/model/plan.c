#include "model/plan.h"

#define TIMED_CALLS 20

const char *const collective_names[] = {
    [COLLECTIVE_ALLREDUCE] = "allreduce",
    [COLLECTIVE_ALLGATHER] = "allgather",
    [COLLECTIVE_REDUCESCATTER] = "reducescatter",
    [COLLECTIVE_BROADCAST] = "broadcast",
    [COLLECTIVE_ALLTOALL] = "alltoall",
    [COLLECTIVE_REDUCE] = "reduce",
    [COLLECTIVE_GATHER] = "gather",
    [COLLECTIVE_SCATTER] = "scatter",
    [COLLECTIVE_SENDRECV] = "sendrecv",
    [COLLECTIVES] = NULL,
};

const char *const type_names[] = {
    [TYPE_FLOAT32] = "float32",
    [TYPE_FLOAT64] = "float64",
    [TYPE_FLOAT16] = "float16",
    [TYPE_BFLOAT16] = "bfloat16",
    [TYPE_INT8] = "int8",
    [TYPE_UINT8] = "uint8",
    [TYPE_INT32] = "int32",
    [TYPE_UINT32] = "uint32",
    [TYPE_INT64] = "int64",
    [TYPE_UINT64] = "uint64",
    [TYPES] = NULL,
};

#define KIND_INFO(constant, word, name, noun, traits) {#word, name, noun, traits},
const StepKindInfo step_kinds[] = {STEP_KIND_TABLE(KIND_INFO){"", "", "step", 0}};

StepKind step_kind_of(const char *word, const char *name, bool of_nvshmem)
{
    for (StepKind kind = 0; *word && kind < STEP_KINDS; kind++) {
        if (g_str_equal(word, step_kinds[kind].word))
            return kind;
    }
    for (StepKind kind = 0; kind < STEP_KINDS; kind++) {
        if (g_str_equal(name, step_kinds[kind].name) &&
            (step_kind_is(kind, IS_SETUP) ||
             of_nvshmem == g_str_has_prefix(step_kinds[kind].word, "nvshmem")))
            return kind;
    }
    for (const char *const *collective = collective_names; *collective; collective++) {
        if (g_str_has_prefix(name, *collective))
            return STEP_COLLECTIVE;
    }
    return STEP_KINDS;
}

static void append(Plan *plan, Step *step)
{
    const char *name = step->kind == STEP_COLLECTIVE ? collective_names[step->ops[0].collective]
                                                     : step_kinds[step->kind].name;
    if (!*step->name)
        g_strlcpy(step->name, name, sizeof step->name);
    g_array_append_vals(plan->steps, step, 1);
}

Plan *plan_new(int ranks)
{
    Plan *plan = g_new0(Plan, 1);
    plan->steps = g_array_new(FALSE, FALSE, sizeof(Step));
    plan->ranks = ranks;
    append(plan, &(Step){.kind = STEP_CONTEXT});
    append(plan, &(Step){.kind = STEP_BUFFERS, .bytes = op_room_bytes(&(Op){.bytes = 1}, ranks)});
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->steps);
    g_free(plan);
}

void plan_add(Plan *plan, Step step)
{
    Step *buffers = &g_array_index(plan->steps, Step, PLAN_SETUP_STEPS - 1);
    unsigned has = step_kinds[step.kind].traits;
    if (has & HAS_COMM)
        buffers->all_comms = MAX(buffers->all_comms, step.comm + 1);
    if (has & HAS_BUFFER)
        buffers->all_buffers = MAX(buffers->all_buffers, step.buffer + 1);
    if (has & HAS_GRAPH) {
        step.graphs = MAX(step.graphs, 1);
        buffers->all_graphs = MAX(buffers->all_graphs, step.graph + step.graphs);
    }
    if (has & HAS_OPS)
        step.op_count = MAX(step.op_count, 1);
    int64_t room_bytes = 0;
    for (int i = 0; i < step.op_count; i++) {
        step.ops[i].calls = MAX(step.ops[i].calls, 1);
        room_bytes += op_room_bytes(&step.ops[i], plan->ranks);
    }
    buffers->bytes = MAX(buffers->bytes, room_bytes);
    plan->reads_device |= step.kind == STEP_MANAGED;
    append(plan, &step);
}

void plan_add_large(Plan *plan, Step step)
{
    g_snprintf(step.name, sizeof step.name, "%s_large", collective_names[step.ops[0].collective]);
    plan_add(plan, step);
}

void plan_end_cycle(Plan *plan, int index)
{
    plan_add(plan, (Step){.kind = STEP_CYCLE, .index = index});
}

Step allreduce_step(int comm, int64_t bytes, int index)
{
    return (Step){.kind = STEP_COLLECTIVE,
                  .index = index,
                  .ops = {{.collective = COLLECTIVE_ALLREDUCE, .comm = comm, .bytes = bytes}}};
}

Step bandwidth_step(int64_t bytes)
{
    return (Step){.kind = STEP_BANDWIDTH, .ops = {{.bytes = bytes, .calls = TIMED_CALLS}}};
}

char *step_title(const char *name, int index)
{
    return index ? g_strdup_printf("%s %d", name, index) : g_strdup(name);
}
