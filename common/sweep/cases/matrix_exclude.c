/* A sweep's `exclude`. */
#include "sweep/cases/matrix_axes.h"

static bool has_label(const GPtrArray *requests, const char *text)
{
    for (guint i = 0; i < requests->len; i++) {
        g_autofree char *label = library_request_label(requests->pdata[i]);
        if (g_strcmp0(label, text) == 0)
            return true;
    }
    return false;
}

/* A label was read as a path, and so given the file's folder. This takes that off again. */
static void restore_labels(const Value *entry, const Sweep *sweep, const Product *product,
                           const Sweep *named)
{
    const Value *list = value_get(entry, product->name);
    const GPtrArray *read = axes_values(named->common, product->name);
    g_autoptr(GPtrArray) requests = sweep_requests(sweep, product);
    for (guint i = 0; i < value_count(list); i++) {
        const char *text = value_item(list, i)->text;
        if (has_label(requests, text)) {
            g_free(read->pdata[i]);
            read->pdata[i] = g_strdup(text);
        }
    }
}

static bool read_exclude(const Value *entry, Sweep *sweep, GError **error)
{
    static const char *const keys[] = {AXIS_KEYS, "params", NULL};
    g_autoptr(Sweep) named = sweep_new(sweep->benchmark);
    if (!value_check_keys(entry, keys, error) || !matrix_read_axes(entry, named, error))
        return false;
    for (guint i = 0; i < named->env->len; i++) {
        const char *name = ((const Axis *)named->env->pdata[i])->name;
        if (!axes_values(sweep->env, name))
            return value_fail(entry, error, "exclude: this sweep's env has no %s", name);
    }
    restore_labels(entry, sweep, &nccl_product, named);
    restore_labels(entry, sweep, &nvshmem_product, named);

    Axes *filter = axes_new();
    axes_override(filter, named->common);
    axes_override(filter, named->params);
    axes_override(filter, named->env);
    g_ptr_array_add(sweep->excluded, filter);
    return filter->len || value_fail(entry, error, "exclude: an empty entry would leave no case");
}

bool matrix_read_excludes(const Value *list, Sweep *sweep, GError **error)
{
    for (guint i = 0; i < value_count(list); i++) {
        if (!read_exclude(value_item(list, i), sweep, error))
            return false;
    }
    return true;
}
