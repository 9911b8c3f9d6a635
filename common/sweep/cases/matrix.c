#include "sweep/cases/matrix.h"

#include "base/text.h"
#include "sweep/cases/expand.h"
#include "sweep/workload/workload.h"

/* Every row of a case repeats its omissions. */
#define MOST_SENTENCE_CHARACTERS 1000

/* The keys that every part may have. Below the top, `params` is one too. */
#define AXIS_KEYS "nccl", "nvshmem", "ranks", "fabric", "machine", "nodes", "env"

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

    FOR_EACH (const Param, param, params) {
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

static bool read_axes(const Value *map, Sweep *sweep, GError **error)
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

static bool read_exclude(const Value *entry, Sweep *sweep, GError **error)
{
    g_autoptr(Sweep) named = sweep_new(sweep->benchmark);
    if (!read_axes(entry, named, error))
        return false;
    FOR_EACH (const Axis, axis, named->env) {
        const char *name = axis->name;
        if (!axes_values(sweep->env, name))
            return value_fail(entry, error, "exclude: this sweep's env has no %s", name);
    }

    Axes *filter = axes_new();
    axes_override(filter, named->common);
    axes_override(filter, named->params);
    axes_override(filter, named->env);
    /* A label was read as a path, and so given the file's folder. This adds it as written. */
    for (const char *const *axis = (const char *[]){"nccl", "nvshmem", NULL}; *axis; axis++) {
        const Value *list = value_get(entry, *axis);
        for (guint i = 0; i < value_count(list); i++) {
            if (!strchr(value_item(list, i)->text, '/'))
                axes_add(filter, *axis, value_item(list, i)->text);
        }
    }
    g_ptr_array_add(sweep->excluded, filter);
    return filter->len || value_fail(entry, error, "exclude: an empty entry would leave no case");
}

static void workload_free(gpointer data)
{
    Benchmark *workload = data;
    g_free((Param *)workload->params);
    g_free(workload);
}

/* NOLINTNEXTLINE(misc-no-recursion): a document's depth is limited. */
static bool refers_to(const Value *value, const char *param)
{
    bool found = *value->text == '$' && g_str_equal(value->text + 1, param);
    FOR_EACH (const Value, item, value->items)
        found |= refers_to(item, param);
    return found;
}

/* A workload's parameters are whatever its `params` name. Their strings stay the document's. */
static bool declare_params(const Value *steps, const Value *map, Param *params, GError **error)
{
    /* `machine` and `nodes` are refused only on a twin, as older matrices may have them. */
    static const char *const reserved[] = {"bench", "nccl", "nvshmem", "ranks", "fabric", NULL};
    for (guint i = 0; map && i < map->keys->len; i++) {
        const Value *key = map->keys->pdata[i];
        if (!is_identifier(key->text) || g_strv_contains(reserved, key->text))
            return value_fail(key, error, "'%s' cannot be the name of a parameter", key->text);
        if (params_find(fabric_params, key->text))
            continue;
        if (!refers_to(steps, key->text))
            return value_fail(key, error, "no step uses $%s", key->text);
        *params++ = (Param){.name = key->text, .kind = PARAM_ANY};
    }
    return true;
}

/* It may be a benchmark's, or each new benchmark would break some stored matrix. */
static bool check_workload_name(const Matrix *matrix, const Value *name, GError **error)
{
    bool taken = false;
    for (guint i = 0; i < matrix->workloads->len; i++)
        taken |= g_str_equal(((const Benchmark *)matrix->workloads->pdata[i])->name, name->text);
    if (taken)
        return value_fail(name, error, "the name '%s' is taken", name->text);
    return text_has(name->text, "^[A-Za-z][A-Za-z0-9_-]*$") ||
           value_fail(name, error, "a workload's name has letters, digits, _ and -");
}

/* Joins a list of them, which may be NULL, into one line. */
static bool read_sentences(const Value *list, const char **line, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < value_count(list); i++) {
        if (!value_check_text(value_item(list, i), error))
            return false;
        g_string_append_printf(all, "%s%s", i ? " " : "", value_item(list, i)->text);
    }
    if (g_utf8_strlen(all->str, -1) > MOST_SENTENCE_CHARACTERS) {
        g_string_truncate(all,
                          g_utf8_offset_to_pointer(all->str, MOST_SENTENCE_CHARACTERS) - all->str);
        g_string_append(all, "...");
    }
    *line = text_printable(all->str);
    return true;
}

static const Benchmark *read_workload(Matrix *matrix, const Value *entry, GError **error)
{
    const Value *name = value_get(entry, "workload");
    const Value *params = value_get(entry, "params");
    if (!check_workload_name(matrix, name, error))
        return NULL;
    Param *declared = g_new0(Param, (params ? params->keys->len : 0) + 1);
    Benchmark *workload =
        NEW(Benchmark, .name = name->text, .params = declared, .steps = value_get(entry, "steps"));
    workload->measures_nvshmem = workload_uses_nvshmem(workload->steps);
    g_ptr_array_add(matrix->workloads, workload);
    bool valid = declare_params(workload->steps, params, declared, error) &&
                 read_sentences(value_get(entry, "omitted"), &workload->omitted, error) &&
                 read_sentences(value_get(entry, "approximated"), &workload->approximated, error);
    return valid ? workload : NULL;
}

static const Benchmark *find_benchmark(const Value *name, const Benchmark *const *benchmarks,
                                       GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Benchmark *const *each = benchmarks; *each; each++)
        g_ptr_array_add(names, (char *)(*each)->name);
    g_ptr_array_add(names, NULL);
    int choice = 0;
    if (parse_choice(name->text, (const char *const *)names->pdata, &choice, error))
        return benchmarks[choice];
    value_locate(name, error);
    return NULL;
}

/* The file's axes, then the entry's, then those of one of its `include`s if that is not NULL. */
static Sweep *add_sweep(Matrix *matrix, const Benchmark *benchmark, const Value *entry,
                        const Value *include, GError **error)
{
    Sweep *sweep = sweep_new(benchmark);
    g_ptr_array_add(matrix->sweeps, sweep);
    const Value *layers[] = {matrix->document->root, entry, include};
    for (size_t i = 0; i < G_N_ELEMENTS(layers) && layers[i]; i++) {
        g_autoptr(Sweep) layer = sweep_new(benchmark);
        if (!read_axes(layers[i], layer, error))
            return NULL;
        sweep_override(sweep, layer);
    }
    sweep->origin = include ? include : entry;
    if (matrix_add_demand(matrix, sweep, error))
        return sweep;
    value_locate(sweep->origin, error);
    return NULL;
}

/* Finds what is wrong on any machine. It ignores `exclude`, whose effect a flag may change. */
static bool check_sweep(const Sweep *sweep, GError **error)
{
    g_autoptr(Sweep) whole = sweep_new(sweep->benchmark);
    sweep_override(whole, sweep);
    g_autoptr(GPtrArray) sweeps = g_ptr_array_new();
    g_ptr_array_add(sweeps, whole);
    g_autoptr(GPtrArray) libraries = sweeps_placeholders(sweeps);
    g_autoptr(GPtrArray) cases = sweeps_expand(sweeps, NULL, libraries, NULL, error);
    /* A workload's errors have their own lines. */
    if (!cases && error && !g_str_has_prefix((*error)->message, sweep->origin->path))
        value_locate(sweep->origin, error);
    return cases != NULL;
}

static bool check_entry(const Value *entry, GError **error)
{
    static const char *const keys[] = {"bench",   "workload", "steps",   AXIS_KEYS,      "params",
                                       "include", "exclude",  "omitted", "approximated", NULL};
    if (!value_check_keys(entry, keys, error))
        return false;
    bool is_bench = value_get(entry, "bench");
    if (is_bench == !!value_get(entry, "workload") ||
        is_bench == !!value_count(value_get(entry, "steps")))
        return value_fail(entry, error, "a sweep has either `bench`, or `workload` and `steps`");
    if (is_bench && (value_get(entry, "omitted") || value_get(entry, "approximated")))
        return value_fail(entry, error, "only a workload has `omitted` and `approximated`");
    return true;
}

static bool read_entry(Matrix *matrix, const Value *entry, const Benchmark *const *benchmarks,
                       GError **error)
{
    static const char *const axis_keys[] = {AXIS_KEYS, "params", NULL};
    if (!check_entry(entry, error))
        return false;
    const Value *name = value_get(entry, "bench");
    const Benchmark *benchmark =
        name ? find_benchmark(name, benchmarks, error) : read_workload(matrix, entry, error);
    Sweep *sweep = benchmark ? add_sweep(matrix, benchmark, entry, NULL, error) : NULL;
    const Value *excludes = value_get(entry, "exclude");
    const Value *includes = value_get(entry, "include");
    bool valid = sweep != NULL;
    for (guint i = 0; valid && i < value_count(excludes); i++)
        valid = value_check_keys(value_item(excludes, i), axis_keys, error) &&
                read_exclude(value_item(excludes, i), sweep, error);
    for (guint i = 0; valid && i < value_count(includes); i++)
        valid = value_check_keys(value_item(includes, i), axis_keys, error) &&
                add_sweep(matrix, benchmark, entry, value_item(includes, i), error);
    return valid;
}

Matrix *matrix_new(Document *document, const Benchmark *const *benchmarks, GError **error)
{
    static const char *const keys[] = {"sweeps", AXIS_KEYS, "cuda", "repeat", "timeout", NULL};
    g_autoptr(Matrix) matrix =
        NEW(Matrix, document, .sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)sweep_free),
            .workloads = g_ptr_array_new_with_free_func(workload_free));
    const Value *entries = value_get(document->root, "sweeps");
    bool valid =
        value_check_keys(document->root, keys, error) &&
        (value_count(entries) || value_fail(document->root, error, "a matrix needs `sweeps`"));
    for (guint i = 0; valid && i < value_count(entries); i++)
        valid = read_entry(matrix, value_item(entries, i), benchmarks, error);
    for (guint i = 0; valid && i < matrix->sweeps->len; i++)
        valid = check_sweep(matrix->sweeps->pdata[i], error);
    return valid ? g_steal_pointer(&matrix) : NULL;
}

void matrix_free(Matrix *matrix)
{
    g_ptr_array_unref(matrix->sweeps);
    g_ptr_array_unref(matrix->workloads);
    document_free(matrix->document);
    g_free(matrix);
}
