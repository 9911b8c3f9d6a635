#include "model/canonical.h"

#include "base/text.h"

static void write_call(const Op *op, GString *out)
{
    const char *size = format_size(op->bytes);
    if (op->kind == OP_SEND)
        g_string_append_printf(out, "send from %d to %d of %s", op->root, op->to, size);
    else
        g_string_append_printf(out, "%s of %s", collective_names[op->collective], size);
    if (op->type != TYPE_FLOAT32)
        g_string_append_printf(out, " %s", type_names[op->type]);
    if (op->reduction != REDUCTION_SUM)
        g_string_append_printf(out, " by %s", reduction_names[op->reduction]);
    if (op->kind == OP_COLLECTIVE && op->root)
        g_string_append_printf(out, " with root %d", op->root);
    g_string_append_printf(out, " on comm %d", op->comm + 1);
    if (op->in_buffer)
        g_string_append_printf(out, " in buffer %d", op->buffer + 1);
    if (op->group)
        g_string_append_printf(out, " in group %d", op->group);
}

void ops_write_canonical(const Op *ops, int count, GString *out)
{
    for (int i = 0; i < count; i++) {
        const Op *op = &ops[i];

        g_string_append_printf(out, "%s %d x ", i ? ";" : "", op->calls);
        if (op_communicates(op))
            write_call(op, out);
        else if (op->kind == OP_COMPUTE)
            g_string_append(out, "compute");
        else if (op->kind == OP_ALLOC)
            g_string_append_printf(out, "alloc of %s", format_size(op->bytes));
        else
            g_string_append_printf(out, "free of entry %d", op->buffer + 1);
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

void step_write_canonical(const Step *step, GString *out)
{
    const RankSet *ranks = &step->members.ranks;
    unsigned has = step_kinds[step->kind].traits;
    const char *size = format_size(step->bytes);
    if (has & HAS_COMM)
        g_string_append_printf(out, " comm %d%s", step->comm + 1,
                               step->members.alone ? ", alone" : "");
    if (step->kind == STEP_SPLIT || step->kind == STEP_SHRINK)
        g_string_append_printf(out, " from comm %d", step->parent + 1);
    if (step->members.groups > 1)
        g_string_append_printf(out, " into %d groups", step->members.groups);
    if (step->members.stride > 1)
        g_string_append_printf(out, " with stride %d", step->members.stride);
    if (has & HAS_GRAPH)
        g_string_append_printf(out, " graph %d%s", step->graph + 1, step->op_count ? ":" : "");
    if (step->graphs > 1)
        g_string_append_printf(out, " to %d", step->graph + step->graphs);
    if (has & HAS_BUFFER)
        g_string_append_printf(out, " buffer %d", step->buffer + 1);
    if (step->leaves_free)
        g_string_append_printf(out, " of all but %s", size);
    else if (step->bytes)
        g_string_append_printf(out, " %s %s", step->kind == STEP_BUFFERS ? "2 x" : "of", size);
    for (int i = 0; i < ranks->count; i++) {
        g_string_append_printf(out, "%s%d", i ? "," : " on ranks ", ranks->ranges[i].first);
        if (ranks->ranges[i].last > ranks->ranges[i].first)
            g_string_append_printf(out, "-%d", ranks->ranges[i].last);
    }
    write_config(&step->config, out);
}

const char *plan_digest(const Plan *plan)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        Step step = *plan_step(plan, seq);
        step.bytes = step.kind == STEP_BUFFERS ? plan->unshared_bytes : step.bytes;
        g_string_printf(line, "  %4u  %-20s", seq, step_title(step.name, step.index));
        step_write_canonical(&step, line);
        ops_write_canonical(plan_ops(plan, &step), step.op_count, line);
        g_checksum_update(sum, (const guchar *)g_strchomp(line->str), -1);
        g_checksum_update(sum, (const guchar *)"\n", 1);
    }
    return text_format("sha256:%.12s", g_checksum_get_string(sum));
}
