#include "sweep/cases/matrix_axes.h"

#include <string.h>

static bool check_values(const Value *list, bool may_be_null, GError **error)
{
    if (!value_count(list))
        return value_fail(list, error, "an empty list would leave no case");
    for (guint i = 0; i < value_count(list); i++) {
        const Value *item = value_item(list, i);
        if ((item->kind != VALUE_NULL || !may_be_null) && !value_check_text(item, error))
            return false;
    }
    return true;
}

static bool read_setting(const char *axis, const Value *list, Sweep *sweep, GError **error)
{
    if (!check_values(list, false, error))
        return false;
    bool is_library = g_str_equal(axis, "nccl") || g_str_equal(axis, "nvshmem");
    g_autofree char *folder = g_path_get_dirname(list->path);
    for (guint i = 0; i < value_count(list); i++) {
        const Value *item = value_item(list, i);
        g_autofree char *text = is_library ? library_request_from(item->text, folder)
                                : g_str_equal(axis, "machine")
                                    ? machine_request_from(item->text, folder)
                                    : g_strdup(item->text);
        if (!sweep_add_common(sweep, axis, text, error))
            return value_blame_key(item, axis, error);
    }
    return true;
}

static bool read_env(const Value *map, Sweep *sweep, GError **error)
{
    if (map->kind != VALUE_MAP)
        return value_fail(map, error, "env: expected `NAME: value` pairs");
    for (guint i = 0; i < map->keys->len; i++) {
        const Value *name = map->keys->pdata[i];
        const Value *list = map->items->pdata[i];
        if (!check_values(list, true, error))
            return false;
        /* As `Tree` is in {NCCL_ALGO: Ring,Tree}. */
        if (i && list->is_left_out && name->line == ((const Value *)map->items->pdata[i - 1])->line)
            return value_fail(name, error,
                              "env: %s has no value; put a value with commas in quotes, or write "
                              "`%s: null` to unset it",
                              name->text, name->text);
        for (guint j = 0; j < value_count(list); j++) {
            const Value *item = value_item(list, j);
            if (!sweep_add_env(sweep, name->text, item->kind == VALUE_NULL ? NULL : item->text,
                               error))
                return value_blame_key(name, "env", error);
        }
    }
    return true;
}

static bool read_params(const Value *map, Sweep *sweep, GError **error)
{
    g_autoptr(GPtrArray) params = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const Param *lists[] = {sweep->benchmark->params, fabric_params};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const Param *param = lists[i]; param->name; param++) {
            g_ptr_array_add(params, (Param *)param);
            g_ptr_array_add(names, (char *)param->name);
        }
    }
    g_ptr_array_add(names, NULL);
    if (!value_check_keys(map, (const char *const *)names->pdata, error))
        return false;

    for (guint i = 0; i < params->len; i++) {
        const Param *param = params->pdata[i];
        const Value *list = value_get(map, param->name);
        if (list && !check_values(list, false, error))
            return false;
        for (guint j = 0; j < value_count(list); j++) {
            if (!sweep_add_param(sweep, param, value_item(list, j)->text, error))
                return value_blame_key(value_item(list, j), param->name, error);
        }
    }
    return true;
}

bool matrix_read_axes(const Value *map, Sweep *sweep, GError **error)
{
    for (const char *const *axis = common_axes; *axis; axis++) {
        const Value *list = value_get(map, *axis);
        if (list && !read_setting(*axis, list, sweep, error))
            return false;
    }
    const Value *env = value_get(map, "env");
    const Value *params = value_get(map, "params");
    return (!env || read_env(env, sweep, error)) && (!params || read_params(params, sweep, error));
}

/* A label was read as a path, and so given the file's folder. This adds it as written. */
static void add_labels(const Value *entry, const Product *product, Axes *filter)
{
    const Value *list = value_get(entry, product->name);
    for (guint i = 0; i < value_count(list); i++) {
        if (!strchr(value_item(list, i)->text, '/'))
            axes_add(filter, product->name, value_item(list, i)->text);
    }
}

bool matrix_read_exclude(const Value *entry, Sweep *sweep, GError **error)
{
    g_autoptr(Sweep) named = sweep_new(sweep->benchmark);
    if (!matrix_read_axes(entry, named, error))
        return false;
    for (guint i = 0; i < named->env->len; i++) {
        const char *name = ((const Axis *)named->env->pdata[i])->name;
        if (!axes_values(sweep->env, name))
            return value_fail(entry, error, "exclude: this sweep's env has no %s", name);
    }

    Axes *filter = axes_new();
    axes_override(filter, named->common);
    axes_override(filter, named->params);
    axes_override(filter, named->env);
    add_labels(entry, &nccl_product, filter);
    add_labels(entry, &nvshmem_product, filter);
    g_ptr_array_add(sweep->excluded, filter);
    return filter->len || value_fail(entry, error, "exclude: an empty entry would leave no case");
}
