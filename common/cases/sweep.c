#include "cases/sweep.h"

#include "base/text.h"

#define MAX_RANKS 50000

static void axis_free(gpointer data)
{
    Axis *axis = data;
    g_free(axis->name);
    g_ptr_array_unref(axis->values);
    g_free(axis);
}

static Axis *axis_find(const GPtrArray *axes, const char *name)
{
    for (guint i = 0; i < axes->len; i++) {
        Axis *axis = axes->pdata[i];
        if (g_str_equal(axis->name, name))
            return axis;
    }
    return NULL;
}

static void axis_add(GPtrArray *axes, const char *name, const char *value)
{
    Axis *axis = axis_find(axes, name);
    if (!axis) {
        axis = g_new(Axis, 1);
        axis->name = g_strdup(name);
        axis->values = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(axes, axis);
    }
    g_ptr_array_add(axis->values, g_strdup(value));
}

Sweep *sweep_new(const Benchmark *benchmark)
{
    Sweep *sweep = g_new(Sweep, 1);
    sweep->benchmark = benchmark;
    sweep->params = g_ptr_array_new_with_free_func(axis_free);
    sweep->env = g_ptr_array_new_with_free_func(axis_free);
    sweep->ranks = g_array_new(FALSE, FALSE, sizeof(int));
    sweep->fabrics = g_array_new(FALSE, FALSE, sizeof(Fabric));
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    if (!sweep)
        return;
    g_ptr_array_unref(sweep->params);
    g_ptr_array_unref(sweep->env);
    g_array_unref(sweep->ranks);
    g_array_unref(sweep->fabrics);
    g_free(sweep);
}

bool sweep_add_param(Sweep *sweep, const Param *param, const char *text, GError **error)
{
    g_autofree char *value = param_canonical(param, text, error);
    if (value)
        axis_add(sweep->params, param->name, value);
    return value != NULL;
}

bool sweep_add_env(Sweep *sweep, const char *setting, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    if (!parts[0] || !g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*$", parts[0],
                                           G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return fail(error, EXIT_BAD_INPUT, "'%s' is neither NAME=VALUE nor NAME", setting);
    axis_add(sweep->env, parts[0], parts[1]);
    return true;
}

bool sweep_add_ranks(Sweep *sweep, const char *text, GError **error)
{
    int64_t count = 0;
    if (!parse_count(text, 1, MAX_RANKS, &count, error))
        return false;
    int ranks = (int)count;
    g_array_append_val(sweep->ranks, ranks);
    return true;
}

bool sweep_add_fabric(Sweep *sweep, const char *text, GError **error)
{
    int choice = 0;
    if (!parse_choice(text, fabric_names, &choice, error))
        return false;
    Fabric fabric = choice;
    g_array_append_val(sweep->fabrics, fabric);
    return true;
}

const GPtrArray *sweep_values(const Sweep *sweep, const Param *param)
{
    const Axis *axis = axis_find(sweep->params, param->name);
    return axis ? axis->values : NULL;
}
