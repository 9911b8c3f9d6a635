#include "model/plan.h"

#include "base/text.h"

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

enum { HAS_COMM = 1, HAS_GRAPH = 2, HAS_BUFFER = 4, HAS_OPS = 8 };

static const struct {
    const char *name;
    unsigned has;
} kinds[STEP_KINDS] = {
    [STEP_CONTEXT] = {"context", 0},
    [STEP_BUFFERS] = {"buffers", 0},
    [STEP_INIT] = {"init", HAS_COMM},
    [STEP_SPLIT] = {"split", HAS_COMM},
    [STEP_DESTROY] = {"destroy", HAS_COMM},
    [STEP_ABORT] = {"abort", HAS_COMM},
    [STEP_SUSPEND] = {"suspend", HAS_COMM},
    [STEP_RESUME] = {"resume", HAS_COMM},
    [STEP_COLLECTIVE] = {NULL, HAS_OPS},
    [STEP_BANDWIDTH] = {"bandwidth", HAS_OPS},
    [STEP_CAPTURE] = {"capture", HAS_GRAPH | HAS_OPS},
    [STEP_UPLOAD] = {"upload", HAS_GRAPH},
    [STEP_LAUNCH] = {"launch", HAS_GRAPH},
    [STEP_GRAPH_DESTROY] = {"graph_destroy", HAS_GRAPH},
    [STEP_ALLOC] = {"alloc", HAS_BUFFER},
    [STEP_MEM_ALLOC] = {"mem_alloc", HAS_BUFFER},
    [STEP_MANAGED] = {"managed", HAS_BUFFER},
    [STEP_FREE] = {"free", HAS_BUFFER},
    [STEP_REGISTER] = {"register", HAS_COMM | HAS_BUFFER},
    [STEP_DEREGISTER] = {"deregister", HAS_COMM | HAS_BUFFER},
    [STEP_WINDOW_REGISTER] = {"window_register", HAS_COMM | HAS_BUFFER},
    [STEP_WINDOW_DEREGISTER] = {"window_deregister", HAS_COMM | HAS_BUFFER},
    [STEP_NVSHMEM_INIT] = {"init", 0},
    [STEP_NVSHMEM_MALLOC] = {"malloc", HAS_BUFFER},
    [STEP_NVSHMEM_FREE] = {"free", HAS_BUFFER},
    [STEP_NVSHMEM_FINALIZE] = {"finalize", 0},
    [STEP_CYCLE] = {"cycle", 0},
};

const char *step_kind_name(StepKind kind)
{
    return kinds[kind].name;
}

static void append(Plan *plan, Step *step)
{
    const char *name = kinds[step->kind].name;
    if (!*step->name)
        g_strlcpy(step->name, name ? name : collective_names[step->ops[0].collective],
                  sizeof step->name);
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
    unsigned has = kinds[step.kind].has;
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

static void write_ops(const Step *step, GString *out)
{
    for (const Op *op = step->ops; op < step->ops + step->op_count; op++) {
        g_autofree char *size = format_size(op->bytes);
        g_string_append_printf(out, "%s %d x %s of %s", op > step->ops ? ";" : "", op->calls,
                               collective_names[op->collective], size);
        if (op->type != TYPE_FLOAT32)
            g_string_append_printf(out, " %s", type_names[op->type]);
        g_string_append_printf(out, " on comm %d", op->comm + 1);
        if (op->in_buffer)
            g_string_append_printf(out, " in buffer %d", op->buffer + 1);
        if (op->group)
            g_string_append_printf(out, " in group %d", op->group);
    }
}

static void write_config(const Config *config, GString *out)
{
#define WRITE_FIELD(field, since)                                                                  \
    if (config->field.is_set)                                                                      \
        g_string_append_printf(out, " " #field "=%d", config->field.value);
    CONFIG_FIELDS(WRITE_FIELD)
    if (*config->net_name)
        g_string_append_printf(out, " net_name=%s", config->net_name);
}

static void write_operands(const Step *step, GString *out)
{
    unsigned has = kinds[step->kind].has;
    g_autofree char *size = format_size(step->bytes);
    if (has & HAS_COMM)
        g_string_append_printf(out, " comm %d%s", step->comm + 1, step->alone ? ", alone" : "");
    if (step->kind == STEP_SPLIT)
        g_string_append_printf(out, " from comm %d", step->parent + 1);
    if (step->groups > 1)
        g_string_append_printf(out, " into %d groups", step->groups);
    if (has & HAS_GRAPH)
        g_string_append_printf(out, " graph %d%s", step->graph + 1, step->op_count ? ":" : "");
    if (step->graphs > 1)
        g_string_append_printf(out, " to %d", step->graph + step->graphs);
    if (has & HAS_BUFFER)
        g_string_append_printf(out, " buffer %d", step->buffer + 1);
    if (step->bytes)
        g_string_append_printf(out, " %s %s", step->kind == STEP_BUFFERS ? "2 x" : "of", size);
    for (int i = 0; i < step->ranks.count; i++) {
        g_string_append_printf(out, "%s%d", i ? "," : " on ranks ", step->ranks.ranges[i].first);
        if (step->ranks.ranges[i].last > step->ranks.ranges[i].first)
            g_string_append_printf(out, "-%d", step->ranks.ranges[i].last);
    }
    write_config(&step->config, out);
    write_ops(step, out);
}

void plan_write(const Plan *plan, GString *out)
{
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        g_autofree char *title = step_title(step->name, step->index);
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "  %4u  %-20s", seq, title);
        write_operands(step, line);
        g_string_append_printf(out, "%s\n", g_strchomp(line->str));
    }
}
