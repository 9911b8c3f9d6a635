#include "cases/sweep.h"

#include "base/text.h"

#include <stdlib.h>

#define MAX_RANKS 50000

const char *const setting_axes[] = {"nccl", "nvshmem", "ranks", "fabric", NULL};

Sweep *sweep_new(const Benchmark *benchmark)
{
    Sweep *sweep = g_new(Sweep, 1);
    *sweep = (Sweep){benchmark, axes_new(), axes_new(), axes_new(),
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    if (!sweep)
        return;
    g_ptr_array_unref(sweep->setting);
    g_ptr_array_unref(sweep->params);
    g_ptr_array_unref(sweep->env);
    g_ptr_array_unref(sweep->excluded);
    g_free(sweep);
}

bool sweep_add_setting(Sweep *sweep, const char *axis, const char *text, GError **error)
{
    int64_t ranks = 0;
    int fabric = 0;
    bool valid = false;
    if (g_str_equal(axis, "ranks"))
        valid = parse_count(text, 1, MAX_RANKS, &ranks, error);
    else if (g_str_equal(axis, "fabric"))
        valid = parse_choice(text, fabric_names, &fabric, error);
    else
        valid = library_check_request(text, error);
    if (valid)
        axes_add(sweep->setting, axis, text);
    return valid;
}

bool sweep_add_param(Sweep *sweep, const Param *param, const char *text, GError **error)
{
    g_autofree char *value = param_canonical(param, text, error);
    if (value)
        axes_add(sweep->params, param->name, value);
    return value != NULL;
}

bool sweep_add_env(Sweep *sweep, const char *name, const char *value, GError **error)
{
    if (!is_identifier(name))
        return fail(error, EXIT_BAD_INPUT, "'%s' is not the name of a variable", name);
    axes_add(sweep->env, name, value);
    return true;
}

void sweep_override(Sweep *sweep, const Sweep *other)
{
    axes_override(sweep->setting, other->setting);
    axes_override(sweep->params, other->params);
    axes_override(sweep->env, other->env);
}

const GPtrArray *sweep_values(const Sweep *sweep, const Param *param)
{
    return axes_values(sweep->params, param->name);
}

GPtrArray *sweep_requests(const Sweep *sweep, const Product *product)
{
    const GPtrArray *given = axes_values(sweep->setting, product->name);
    GPtrArray *requests = g_ptr_array_new();
    if (product == &nvshmem_product && !sweep->benchmark->measures_nvshmem)
        return requests;
    if (given)
        g_ptr_array_extend(requests, (GPtrArray *)given, NULL, NULL);
    else
        g_ptr_array_add(requests,
                        (char *)(sweep->benchmark->measures_nvshmem && product == &nccl_product
                                     ? SYSTEM_IF_ANY
                                     : "system"));
    return requests;
}

int sweep_most_ranks(const Sweep *sweep)
{
    const GPtrArray *ranks = axes_values(sweep->setting, "ranks");
    long most = 0;
    for (guint i = 0; ranks && i < ranks->len; i++)
        most = MAX(most, strtol(ranks->pdata[i], NULL, 10));
    return (int)most;
}
