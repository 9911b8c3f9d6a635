/* A sweep's `exclude`. A value that the sweep lacks is likely a slip, and excludes nothing. */
#include "sweep/cases/matrix_axes.h"

#include "sweep/cases/filter.h"

/* `system` and a path may turn out to be any version. */
static bool request_may_match(const char *request, const char *wanted)
{
    const char *target = library_request_target(request);
    g_autofree char *label = library_request_label(request);
    ReleaseQuery asked;
    ReleaseQuery excluded;
    if (g_str_equal(request, wanted) || g_strcmp0(label, wanted) == 0)
        return true;
    if (!release_query_parse(wanted, &excluded, NULL) ||
        (!excluded.is_range && excluded.high.major == ANY))
        return false;
    return !release_query_parse(target, &asked, NULL) ||
           (version_compare(asked.low, excluded.high) <= 0 &&
            version_compare(excluded.low, asked.high) <= 0);
}

static bool value_matches(const char *value, const char *wanted)
{
    g_autoptr(Words) words = words_new();
    g_autoptr(Axes) filter = axes_new();
    words_set(words, "value", value);
    axes_add(filter, "value", wanted);
    return filter_matches(filter, &(Case){.params = words, .env = words});
}

static bool any_matches(const GPtrArray *values, const char *wanted,
                        bool (*matches)(const char *, const char *))
{
    for (guint i = 0; i < values->len; i++) {
        if (matches(values->pdata[i], wanted))
            return true;
    }
    return false;
}

/* Ranks and fabrics that are not given depend on the machine. */
static bool setting_may_have(const Sweep *sweep, const char *axis, const char *wanted)
{
    if (g_str_equal(axis, "nccl") || g_str_equal(axis, "nvshmem")) {
        g_autoptr(GPtrArray) requests =
            sweep_requests(sweep, g_str_equal(axis, "nccl") ? &nccl_product : &nvshmem_product);
        return any_matches(requests, wanted, request_may_match);
    }
    const GPtrArray *values = axes_values(sweep->common, axis);
    return !values || any_matches(values, wanted, value_matches) ||
           any_matches(values, fabrics[FABRIC_AUTO].name, value_matches);
}

/* So do the fabric's parameters. */
static bool param_may_have(const Sweep *sweep, const char *name, const char *wanted)
{
    const GPtrArray *values = axes_values(sweep->params, name);
    if (values)
        return any_matches(values, wanted, value_matches);
    for (const Param *param = sweep->benchmark->params; param->name; param++) {
        if (!g_str_equal(param->name, name) || !param->fallback)
            continue;
        g_auto(GStrv) defaults = g_strsplit(param->fallback, ",", -1);
        return any_matches(&(GPtrArray){(gpointer *)defaults, g_strv_length(defaults)}, wanted,
                           value_matches);
    }
    return true;
}

static bool env_may_have(const Sweep *sweep, const char *name, const char *wanted)
{
    return any_matches(axes_values(sweep->env, name), wanted, value_matches);
}

typedef bool MayHave(const Sweep *sweep, const char *axis, const char *wanted);

static void warn_of(const Value *entry, const Axes *axes, const Sweep *sweep, MayHave *may_have,
                    GPtrArray *warnings)
{
    for (guint i = 0; i < axes->len; i++) {
        const Axis *axis = axes->pdata[i];
        for (guint j = 0; j < axis->values->len; j++) {
            const char *wanted = axis->values->pdata[j];
            if (!may_have(sweep, axis->name, wanted))
                g_ptr_array_add(warnings,
                                g_strdup_printf("%s:%d: exclude: no case of this sweep has %s %s",
                                                entry->path, entry->line, axis->name,
                                                wanted ? wanted : "unset"));
        }
    }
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
        if (any_matches(requests, text, request_may_match)) {
            g_free(read->pdata[i]);
            read->pdata[i] = g_strdup(text);
        }
    }
}

static bool read_exclude(const Value *entry, Sweep *sweep, GPtrArray *warnings, GError **error)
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
    warn_of(entry, named->common, sweep, setting_may_have, warnings);
    warn_of(entry, named->params, sweep, param_may_have, warnings);
    warn_of(entry, named->env, sweep, env_may_have, warnings);

    Axes *filter = axes_new();
    axes_override(filter, named->common);
    axes_override(filter, named->params);
    axes_override(filter, named->env);
    g_ptr_array_add(sweep->excluded, filter);
    return filter->len || value_fail(entry, error, "exclude: an empty entry would leave no case");
}

bool matrix_read_excludes(const Value *list, Sweep *sweep, GPtrArray *warnings, GError **error)
{
    for (guint i = 0; i < value_count(list); i++) {
        if (!read_exclude(value_item(list, i), sweep, warnings, error))
            return false;
    }
    return true;
}
