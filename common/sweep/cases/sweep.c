#include "sweep/cases/sweep.h"

#include "base/text.h"
#include "model/job_params.h"

#include <string.h>

const char *const common_axes[] = {"nccl", "nvshmem", "ranks", "fabric", "machine", "nodes", NULL};

Sweep *sweep_new(const Benchmark *benchmark)
{
    Sweep *sweep = g_new0(Sweep, 1);
    sweep->benchmark = benchmark;
    sweep->common = axes_new();
    sweep->params = axes_new();
    sweep->env = axes_new();
    sweep->variants = g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
    sweep->excluded = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    return sweep;
}

Sweep *sweep_copy(const Sweep *sweep)
{
    Sweep *copy = sweep_new(sweep->benchmark);
    sweep_override(copy, sweep);
    for (guint i = 0; i < sweep->excluded->len; i++)
        g_ptr_array_add(copy->excluded, g_ptr_array_ref(sweep->excluded->pdata[i]));
    return copy;
}

void sweep_free(Sweep *sweep)
{
    g_ptr_array_unref(sweep->common);
    g_ptr_array_unref(sweep->params);
    g_ptr_array_unref(sweep->env);
    g_ptr_array_unref(sweep->variants);
    g_ptr_array_unref(sweep->excluded);
    g_free(sweep);
}

bool sweep_add_common(Sweep *sweep, const char *axis, const char *text, GError **error)
{
    int64_t count = 0;
    bool valid = false;
    if (g_str_equal(axis, "ranks"))
        valid = parse_count(text, 1, MAX_CASE_RANKS, &count, error);
    else if (g_str_equal(axis, "nodes"))
        valid = parse_count(text, 1, MACHINE_MAX_NODES, &count, error);
    else if (g_str_equal(axis, "machine"))
        valid = machine_find(text, error) != NULL;
    else if (g_str_equal(axis, "fabric"))
        valid = parse_choice(text, fabric_names, &(int){0}, error);
    else
        valid = library_check_request(text, error);
    if (valid)
        axes_add(sweep->common, axis, text);
    return valid;
}

bool sweep_add_param(Sweep *sweep, const Param *param, const char *text, GError **error)
{
    const char *value = param_canonical(param, text, error);
    if (value)
        axes_add(sweep->params, param->name, value);
    return value != NULL;
}

static bool check_variable(const char *name, GError **error)
{
    return is_identifier(name) ||
           fail(error, EXIT_BAD_INPUT, "'%s' is not the name of a variable", name);
}

bool sweep_add_env(Sweep *sweep, const char *name, const char *value, GError **error)
{
    if (!check_variable(name, error))
        return false;
    axes_add(sweep->env, name, value);
    return true;
}

bool settings_check_distinct(Words *one, Words *other, GError **error)
{
    bool are_alike = g_str_equal(words_format(one), words_format(other));
    g_autoptr(Words) both = words_copy(one);
    words_merge(both, other);
    for (WordsIter word = {0}; are_alike && words_next(both, &word);) {
        if (words_has(one, word.name) != words_has(other, word.name) && g_getenv(word.name))
            return fail(error, EXIT_BAD_INPUT,
                        "one unsets %s and another inherits it, so their rows would be alike; give "
                        "its value",
                        word.name);
    }
    return true;
}

bool sweep_add_variant(Sweep *sweep, const char *text, GError **error)
{
    g_autoptr(Words) variant = words_new();
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        g_autoptr(Words) one = words_parse(*word);
        WordsIter its = {0};
        if (words_next(one, &its) &&
            (!check_variable(its.name, error) ||
             !words_set_once(variant, its.name, strchr(*word, '=') ? its.value : NULL, error)))
            return false;
    }
    FOR_EACH (Words, other, sweep->variants) {
        if (!settings_check_distinct(variant, other, error))
            return false;
    }
    g_ptr_array_add(sweep->variants, g_steal_pointer(&variant));
    return true;
}

bool sweep_may_have_twins(const Sweep *sweep)
{
    GPtrArray *given = axes_values(sweep->common, "fabric");
    return !given ||
           g_ptr_array_find_with_equal_func(given, fabric_names[FABRIC_AUTO], g_str_equal, NULL) ||
           g_ptr_array_find_with_equal_func(given, fabric_names[FABRIC_TWIN], g_str_equal, NULL);
}

void sweep_override(Sweep *sweep, const Sweep *other)
{
    if (axes_values(other->common, "machine") && !axes_values(sweep->common, "machine"))
        axes_remove(sweep->common, "fabric");
    if (!sweep_may_have_twins(other)) {
        axes_remove(sweep->common, "machine");
        axes_remove(sweep->common, "nodes");
    }
    sweep->parts = other->parts ? other->parts : sweep->parts;
    axes_override(sweep->common, other->common);
    axes_override(sweep->params, other->params);
    axes_override(sweep->env, other->env);
    for (guint i = 0; i < other->variants->len; i++)
        g_ptr_array_add(sweep->variants, g_tree_ref(other->variants->pdata[i]));
}

void sweep_override_with_flags(Sweep *sweep, const Sweep *flags)
{
    g_autoptr(Sweep) own = sweep_copy(flags);
    for (const Param *param = job_params; sweep->benchmark->steps && param->name; param++)
        axes_remove(own->params, param->name);
    sweep_override(sweep, own);
}

const GPtrArray *sweep_fabric_values(const Sweep *sweep, int param)
{
    return axes_values(sweep->params, fabric_params[param].name);
}

GPtrArray *sweep_requests(const Sweep *sweep, const Product *product)
{
    const GPtrArray *given = axes_values(sweep->common, product->name);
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

static void add_placeholders(const Sweep *sweep, const Product *product, GHashTable *seen,
                             GPtrArray *libraries)
{
    g_autoptr(GPtrArray) requests = sweep_requests(sweep, product);
    FOR_EACH (const char, request, requests) {
        g_autofree char *name = g_strndup(request, strcspn(request, "="));
        if (g_hash_table_add(seen, g_strconcat(product->name, " ", request, NULL)))
            libraries_add(libraries, product, request, name, "");
    }
}

GPtrArray *sweeps_placeholders(const GPtrArray *sweeps)
{
    GPtrArray *libraries = owning_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sweeps->len; i++) {
        add_placeholders(sweeps->pdata[i], &nccl_product, seen, libraries);
        add_placeholders(sweeps->pdata[i], &nvshmem_product, seen, libraries);
    }
    return libraries;
}

bool sweeps_fetch(const GPtrArray *sweeps, int cuda, GError **error)
{
    g_autoptr(GPtrArray) wanted = sweeps_placeholders(sweeps);
    FOR_EACH (const Library, library, wanted) {
        if (!request_fetch(library->asked, (Wheels){library->product, cuda}, error))
            return false;
    }
    return true;
}
