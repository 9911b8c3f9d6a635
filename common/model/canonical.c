#include "model/canonical.h"

#include "base/text.h"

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

void step_write_canonical(const Step *step, GString *out)
{
    unsigned has = step_kinds[step->kind].traits;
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

char *plan_digest(const Plan *plan)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        g_autofree char *title = step_title(step->name, step->index);
        g_string_printf(line, "  %4u  %-20s", seq, title);
        step_write_canonical(step, line);
        g_checksum_update(sum, (const guchar *)g_strchomp(line->str), -1);
        g_checksum_update(sum, (const guchar *)"\n", 1);
    }
    return g_strdup_printf("sha256:%.12s", g_checksum_get_string(sum));
}
