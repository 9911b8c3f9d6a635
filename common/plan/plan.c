#include "plan/plan.h"

#include "base/text.h"

const char *const collective_names[] = {
    [COLLECTIVE_ALLREDUCE] = "allreduce",         [COLLECTIVE_ALLGATHER] = "allgather",
    [COLLECTIVE_REDUCESCATTER] = "reducescatter", [COLLECTIVE_BROADCAST] = "broadcast",
    [COLLECTIVE_ALLTOALL] = "alltoall",           [COLLECTIVES] = NULL,
};

typedef struct {
    const char *name; /* NULL: that of its collective */
    bool has_comm, has_graph, has_collective;
} StepTraits;

static const StepTraits traits[STEP_KINDS] = {
    [STEP_CONTEXT] = {.name = "context"},
    [STEP_BUFFERS] = {.name = "buffers"},
    [STEP_INIT] = {.name = "init", .has_comm = true},
    [STEP_SPLIT] = {.name = "split", .has_comm = true},
    [STEP_COLLECTIVE] = {.has_comm = true, .has_collective = true},
    [STEP_BANDWIDTH] = {.name = "bandwidth", .has_comm = true, .has_collective = true},
    [STEP_CAPTURE] = {.name = "capture",
                      .has_comm = true,
                      .has_graph = true,
                      .has_collective = true},
    [STEP_UPLOAD] = {.name = "upload", .has_graph = true},
    [STEP_LAUNCH] = {.name = "launch", .has_graph = true},
    [STEP_GRAPH_DESTROY] = {.name = "graph_destroy", .has_graph = true},
    [STEP_DESTROY] = {.name = "destroy", .has_comm = true},
};

static void append(Plan *plan, Step step)
{
    const char *name = traits[step.kind].name;
    if (!*step.name)
        g_strlcpy(step.name, name ? name : collective_names[step.collective], sizeof step.name);
    g_array_append_val(plan, step);
}

Plan *plan_new(void)
{
    Plan *plan = g_array_new(FALSE, FALSE, sizeof(Step));
    append(plan, (Step){.kind = STEP_CONTEXT});
    append(plan, (Step){.kind = STEP_BUFFERS});
    return plan;
}

void plan_add(Plan *plan, Step step)
{
    Step *buffers = &g_array_index(plan, Step, PLAN_SETUP_STEPS - 1);
    if (traits[step.kind].has_comm)
        buffers->comms = MAX(buffers->comms, step.comm + 1);
    if (traits[step.kind].has_graph) {
        step.graphs = MAX(step.graphs, 1);
        buffers->graphs = MAX(buffers->graphs, step.graph + step.graphs);
    }
    if (traits[step.kind].has_collective) {
        step.calls = MAX(step.calls, 1);
        buffers->bytes = MAX(buffers->bytes, step.bytes);
    }
    append(plan, step);
}

void plan_add_large(Plan *plan, Step step)
{
    g_snprintf(step.name, sizeof step.name, "%s_large", collective_names[step.collective]);
    plan_add(plan, step);
}

char *step_title(const char *name, int index)
{
    return index ? g_strdup_printf("%s %d", name, index) : g_strdup(name);
}

static void write_operands(const Step *step, GString *out)
{
    const StepTraits *has = &traits[step->kind];
    g_autofree char *size = format_size(step->bytes);
    if (step->kind == STEP_BUFFERS)
        g_string_append_printf(out, " 2 x %s", size);
    if (has->has_comm)
        g_string_append_printf(out, " comm %d", step->comm + 1);
    if (step->kind == STEP_SPLIT)
        g_string_append_printf(out, " from comm %d", step->parent + 1);
    if (step->shares)
        g_string_append(out, ", shared with its splits");
    if (has->has_collective)
        g_string_append_printf(out, ", %d x %s of %s", step->calls,
                               collective_names[step->collective], size);
    if (has->has_graph)
        g_string_append_printf(out, "%s graph %d", has->has_comm ? ", into" : "", step->graph + 1);
    if (has->has_graph && step->graphs > 1)
        g_string_append_printf(out, " to %d", step->graph + step->graphs);
}

void plan_write(const Plan *plan, GString *out)
{
    for (guint seq = 0; seq < plan->len; seq++) {
        const Step *step = plan_step(plan, seq);
        g_autofree char *title = step_title(step->name, step->index);
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "  %4u  %-20s", seq, title);
        write_operands(step, line);
        g_string_append_printf(out, "%s\n", g_strchomp(line->str));
    }
}
