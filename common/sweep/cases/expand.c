#include "sweep/cases/expand.h"

#include "base/text.h"
#include "model/emulation.h"

#include <stdlib.h>

typedef struct {
    const Sweep *sweep;
    const GPtrArray *only;
    const Site *site;          /* NULL in a dry run */
    GPtrArray *nccl, *nvshmem; /* the sweep's libraries; either may be one NULL */
    GPtrArray *cases;
    GHashTable *seen;         /* from the title of each case to its Benchmark */
    GHashTable *matched;      /* the filters of `only` that have kept a case */
    bool used[FABRIC_PARAMS]; /* whether any case took the fabric parameter */
} Expansion;

/*
 * Every combination of the axes' values, as Words, with the last axis varying fastest. It stops
 * just past MAX_CASES, for the caller to refuse.
 */
static GPtrArray *points_of(const Axes *axes)
{
    GPtrArray *points = g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
    guint64 count = 1;
    for (guint i = 0; i < axes->len; i++)
        count = MIN(count * ((const Axis *)axes->pdata[i])->values->len, MAX_CASES + 1);
    while (points->len < count) {
        Words *point = words_new();
        for (guint i = axes->len, rest = points->len; i-- > 0;) {
            const Axis *axis = axes->pdata[i];
            words_set(point, axis->name, axis->values->pdata[rest % axis->values->len]);
            rest /= axis->values->len;
        }
        g_ptr_array_add(points, point);
    }
    return points;
}

/* With the values that the sweep gives the parameter, or else its defaults. */
static void add_axis(Axes *axes, const Sweep *sweep, const Param *param)
{
    const GPtrArray *given = axes_values(sweep->params, param->name);
    for (guint i = 0; given && i < given->len; i++)
        axes_add(axes, param->name, given->pdata[i]);
    g_auto(GStrv) defaults = g_strsplit(given || !param->fallback ? "" : param->fallback, ",", -1);
    for (char **text = defaults; *text; text++)
        axes_add(axes, param->name, param_canonical(param, *text, NULL));
}

static void add_count(Axes *axes, const char *name, int count)
{
    axes_add(axes, name, text_format("%d", count));
}

/* 1, 2, 4 ... and all, for the HCA sweep. Other benchmarks need a count only when emulating. */
static void add_default_hca_counts(Axes *axes, const Sweep *sweep, const Case *base,
                                   const Layout *layout)
{
    int emulated = fabrics[base->fabric].emulated_hcas;
    int given = base->machine ? base->machine->hcas : emulated;
    int all = given ? given : MAX(layout->most_hcas, 1);
    for (int count = 1; sweep->benchmark->sweeps_hcas && count < all; count *= 2)
        add_count(axes, "hcas", count);
    if (sweep->benchmark->sweeps_hcas || emulated)
        add_count(axes, "hcas", all);
}

static Axes *own_axes(const Sweep *sweep)
{
    Axes *axes = axes_new();
    for (const Param *param = sweep->benchmark->params; param->name; param++)
        add_axis(axes, sweep, param);
    return axes;
}

/* The ints of its `ranks`, or those that its parameters decide. None leaves it to the machine. */
static GArray *sweep_rank_counts(const Sweep *sweep, GError **error)
{
    const GPtrArray *given = axes_values(sweep->common, "ranks");
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; given && i < given->len; i++)
        g_array_append_vals(counts, &(int){(int)strtol(given->pdata[i], NULL, 10)}, 1);
    g_autoptr(Axes) axes = own_axes(sweep);
    g_autoptr(GPtrArray) points = sweep->benchmark->count_ranks ? points_of(axes) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; points && i < points->len; i++) {
        int ranks = sweep->benchmark->count_ranks(points->pdata[i], error);
        if (!ranks)
            return NULL;
        if (g_hash_table_add(seen, GINT_TO_POINTER(ranks)) && !given)
            g_array_append_val(counts, ranks);
    }
    for (guint i = 0; points && i < counts->len; i++) {
        if (g_hash_table_contains(seen, GINT_TO_POINTER(g_array_index(counts, int, i))))
            continue;
        return fail_null(
            error, EXIT_BAD_INPUT,
            "no case of %s has %d ranks, as its parameters decide them; leave `ranks` out",
            sweep->benchmark->name, g_array_index(counts, int, i));
    }
    return g_steal_pointer(&counts);
}

static GPtrArray *param_points(Expansion *expansion, const Case *base, const Layout *layout)
{
    const Sweep *sweep = expansion->sweep;
    Fabric fabric = base->fabric;
    g_autoptr(Axes) axes = own_axes(sweep);
    if (base->machine) {
        axes_add(axes, "machine", base->machine->name);
        add_count(axes, "nodes", base->nodes);
    }
    for (int param = PARAM_HCA_LIST + 1; param < FABRIC_PARAMS; param++) {
        if (fabric_takes(fabric, param) &&
            (fabric != FABRIC_AUTO || sweep_fabric_values(sweep, param))) {
            add_axis(axes, sweep, &fabric_params[param]);
            expansion->used[param] = true;
        }
    }
    if (!fabric_takes(fabric, PARAM_HCAS) || sweep->benchmark->measures_nvshmem || base->nodes == 1)
        return points_of(axes);

    /* A case has a count of HCAs or a list of them, so the two are swept one after the other. */
    GPtrArray *points = g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
    for (int param = PARAM_HCAS; param <= PARAM_HCA_LIST; param++) {
        expansion->used[param] = true;
        if (!sweep_fabric_values(sweep, param))
            continue;
        add_axis(axes, sweep, &fabric_params[param]);
        g_ptr_array_extend_and_steal(points, points_of(axes));
        axes_remove(axes, fabric_params[param].name);
    }
    if (!points->len) {
        add_default_hca_counts(axes, sweep, base, layout);
        g_ptr_array_extend_and_steal(points, points_of(axes));
    }
    return points;
}

static bool add_case(Expansion *expansion, Case pattern, GError **error)
{
    const char *title = case_title(&pattern);
    const Case *seen = g_hash_table_lookup(expansion->seen, title);
    if (seen && seen->benchmark != pattern.benchmark)
        return fail(error, EXIT_BAD_INPUT,
                    "a workload and a benchmark both have the case '%s'; rename the workload",
                    title);
    if (seen)
        return settings_check_distinct(seen->env, pattern.env, error);
    g_tree_ref(pattern.params);
    g_tree_ref(pattern.env);
    Case *item = g_memdup2(&pattern, sizeof pattern);
    g_ptr_array_add(expansion->cases, item);
    g_hash_table_insert(expansion->seen, (char *)title, item);
    pattern.parts = PARTS_OFF;
    g_autoptr(Plan) plan = pattern.benchmark->steps ? case_plan(&pattern, error) : NULL;
    return plan || !pattern.benchmark->steps;
}

static bool is_chosen(const Expansion *expansion, const Case *pattern)
{
    const GPtrArray *excluded = expansion->sweep->excluded;
    for (guint i = 0; i < excluded->len; i++) {
        if (filter_matches(excluded->pdata[i], pattern, false))
            return false;
    }
    bool chosen = !expansion->only || !expansion->only->len;
    for (guint i = 0; expansion->only && i < expansion->only->len; i++) {
        if (!filter_matches(expansion->only->pdata[i], pattern, true))
            continue;
        g_hash_table_add(expansion->matched, expansion->only->pdata[i]);
        chosen = true;
    }
    return chosen;
}

/* Filters choose among the cases as they are, so no variant can take one out of the sweep. */
static bool add_variants(Expansion *expansion, Case pattern, GError **error)
{
    const GPtrArray *variants = expansion->sweep->variants;
    if (!is_chosen(expansion, &pattern))
        return true;
    for (guint i = 0; i < variants->len; i++) {
        Case varied = pattern;
        g_autoptr(Words) env = varied.env = words_copy(pattern.env);
        words_merge(env, variants->pdata[i]);
        if (!add_case(expansion, varied, error))
            return false;
    }
    return variants->len || add_case(expansion, pattern, error);
}

static bool check_fabric(const Sweep *sweep, Fabric fabric, const Layout *layout, GError **error)
{
    const FabricInfo *info = &fabrics[fabric];
    if (!fabric_takes(fabric, PARAM_HCAS) && sweep->benchmark->sweeps_hcas)
        return fail(error, EXIT_BAD_INPUT, "the %s fabric has no HCAs to sweep", info->name);
    if (!info->runs_nvshmem && sweep->benchmark->measures_nvshmem)
        return fail(error, EXIT_BAD_INPUT, "NVSHMEM is measured on the native fabric only");
    /* Beside other fabrics, its cases are skipped instead. */
    const GPtrArray *given = axes_values(sweep->common, "fabric");
    if (!info->spans_machines && layout->nodes > 1 && (!given || given->len == 1))
        return fail(error, EXIT_BAD_INPUT, "these ranks are on %d nodes, and %s", layout->nodes,
                    info->node == NODE_IS_DESCRIBED
                        ? "a twin's share one GPU; launch on one node"
                        : "emulated HCAs reach only one; launch on one node, or on nodes that have "
                          "HCAs");
    const GPtrArray *counts = sweep_fabric_values(sweep, PARAM_HCAS);
    for (guint i = 0; info->emulated_hcas && counts && i < counts->len; i++) {
        int64_t count = 0;
        if (!parse_count(counts->pdata[i], 1, EMULATED_HCAS, &count, NULL))
            return fail(error, EXIT_BAD_INPUT, "--hcas %s: at most %d HCAs can be emulated",
                        (const char *)counts->pdata[i], EMULATED_HCAS);
    }
    return true;
}

/* `base` has the ranks and the fabric, and a twin's machine and nodes. */
static bool add_cases(Expansion *expansion, Case base, GError **error)
{
    const Sweep *sweep = expansion->sweep;
    /* A dry run takes it to be one usual node. */
    Layout layout = expansion->site ? site_layout(expansion->site, base.ranks)
                                    : (Layout){.nodes = 1, .most_hcas = USUAL_HCAS};
    if (!check_fabric(sweep, base.fabric, &layout, error))
        return false;

    g_autoptr(GPtrArray) params = param_points(expansion, &base, &layout);
    g_autoptr(GPtrArray) env = points_of(sweep->env);
    /* Only one of the two lists has more than one library. */
    guint libraries = expansion->nccl->len * expansion->nvshmem->len;
    if (expansion->cases->len +
            (guint64)params->len * env->len * libraries * MAX(sweep->variants->len, 1) >
        MAX_CASES)
        return fail(error, EXIT_BAD_INPUT, "the sweep has more than %d cases", MAX_CASES);
    for (guint i = 0; i < params->len * env->len * libraries; i++) {
        guint library = i % libraries;
        Case pattern = base;
        pattern.benchmark = sweep->benchmark;
        pattern.nccl = expansion->nccl->pdata[library % expansion->nccl->len];
        pattern.nvshmem = expansion->nvshmem->pdata[library % expansion->nvshmem->len];
        pattern.params = params->pdata[i / libraries / env->len];
        pattern.env = env->pdata[i / libraries % env->len];
        if (sweep->benchmark->count_ranks &&
            sweep->benchmark->count_ranks(pattern.params, NULL) != base.ranks)
            continue;
        if (!add_variants(expansion, pattern, error))
            return false;
    }
    return true;
}

static bool add_twins(Expansion *expansion, int ranks, GError **error)
{
    g_autoptr(GArray) twins = sweep_twins(expansion->sweep, ranks, error);
    for (guint i = 0; twins && i < twins->len; i++) {
        if (!add_cases(expansion, g_array_index(twins, Case, i), error))
            return false;
    }
    return twins != NULL;
}

/* With `ranks` of 0, the machine decides them. */
static bool add_cases_of_fabric(Expansion *expansion, int ranks, Fabric fabric, GError **error)
{
    const Site *site = expansion->site;
    const Sweep *sweep = expansion->sweep;
    bool of_nvshmem = sweep->benchmark->measures_nvshmem;
    if (fabric == FABRIC_TWIN || (fabric == FABRIC_AUTO && axes_values(sweep->common, "machine")))
        return add_twins(expansion, ranks, error);
    /* One rank bypasses most of NCCL, so it is never the default there. */
    if (site && !ranks)
        ranks = MAX(site->gpus, of_nvshmem ? 1 : 2);
    if (site && ranks > site->size)
        return fail(error, EXIT_BAD_INPUT,
                    "a case has %d ranks but the job has %d; launch it with `mpirun -np %d`", ranks,
                    site->size, ranks);
    Layout layout = site ? site_layout(site, ranks) : (Layout){0};
    bool wants_hcas = sweep->benchmark->sweeps_hcas;
    for (int param = 0; param < FABRIC_PARAMS; param++)
        wants_hcas |= sweep_fabric_values(sweep, param) != NULL;
    if (fabric == FABRIC_AUTO && of_nvshmem)
        fabric = FABRIC_NATIVE;
    if (fabric == FABRIC_AUTO && site)
        fabric = layout_fabric(&layout, wants_hcas);
    return add_cases(expansion, (Case){.ranks = ranks, fabric}, error);
}

static bool check_all_params_used(const Expansion *expansion, GError **error)
{
    const Axes *common = expansion->sweep->common;
    if (axes_values(common, "machine") && !sweep_may_have_twins(expansion->sweep))
        return fail(error, EXIT_BAD_INPUT, "--machine needs --fabric twin");
    if (axes_values(common, "nodes") && !axes_values(common, "machine"))
        return fail(error, EXIT_BAD_INPUT,
                    "--nodes counts a twin's, so it needs --machine; real ones are the launcher's");
    for (int param = 0; param < FABRIC_PARAMS; param++) {
        if (expansion->used[param] || !sweep_fabric_values(expansion->sweep, param))
            continue;
        g_autofree char *flag = g_strdelimit(g_strdup(fabric_params[param].name), "_", '-');
        g_autoptr(GString) takers = g_string_new(NULL);
        for (Fabric fabric = FABRIC_AUTO + 1; fabric < FABRICS; fabric++) {
            if (fabric_takes(fabric, param))
                g_string_append_printf(takers, "%s%s", takers->len ? " or " : "",
                                       fabrics[fabric].name);
        }
        return fail(error, EXIT_BAD_INPUT, "--%s needs --fabric %s", flag, takers->str);
    }
    return true;
}

static GPtrArray *libraries_of(const Sweep *sweep, const Product *product, const GPtrArray *all)
{
    g_autoptr(GPtrArray) requests = sweep_requests(sweep, product);
    GPtrArray *libraries = g_ptr_array_new();
    for (guint i = 0; i < requests->len; i++) {
        FOR_EACH (Library, library, all) {
            if (library->product == product && g_str_equal(library->asked, requests->pdata[i]))
                g_ptr_array_add(libraries, library);
        }
    }
    if (!libraries->len)
        g_ptr_array_add(libraries, NULL);
    return libraries;
}

static bool expand(Expansion expansion, const GPtrArray *libraries, GError **error)
{
    const Sweep *sweep = expansion.sweep;
    g_autoptr(GPtrArray) nccl = libraries_of(sweep, &nccl_product, libraries);
    g_autoptr(GPtrArray) nvshmem = libraries_of(sweep, &nvshmem_product, libraries);
    expansion.nccl = nccl;
    expansion.nvshmem = nvshmem;
    if (sweep->benchmark->measures_nvshmem && nccl->len > 1)
        return fail(error, EXIT_BAD_INPUT,
                    "NVSHMEM's cases are labelled by its version, so give them one NCCL");

    g_autoptr(GArray) counts = sweep_rank_counts(sweep, error);
    if (!counts)
        return false;
    const GPtrArray *given = axes_values(sweep->common, "fabric");
    for (guint i = 0; i < MAX(counts->len, 1); i++) {
        int ranks = counts->len ? g_array_index(counts, int, i) : 0;
        for (guint j = 0; j < (given ? given->len : 1); j++) {
            Fabric fabric = given ? (Fabric)(fabric_named(given->pdata[j]) - fabrics) : FABRIC_AUTO;
            if (!add_cases_of_fabric(&expansion, ranks, fabric, error))
                return false;
        }
    }
    return check_all_params_used(&expansion, error);
}

GPtrArray *sweeps_expand(const GPtrArray *sweeps, const GPtrArray *only, const GPtrArray *libraries,
                         const Site *site, GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sweeps->len; i++) {
        Expansion expansion = {sweeps->pdata[i], only,         site,
                               .cases = cases,   .seen = seen, .matched = matched};
        if (!expand(expansion, libraries, error))
            return NULL;
    }
    for (guint i = 0; only && i < only->len; i++) {
        if (!g_hash_table_contains(matched, only->pdata[i]))
            return fail_null(
                error, EXIT_BAD_INPUT,
                "no case is left after --only number %u; --dry-run without it lists the cases",
                i + 1);
    }
    if (!cases->len)
        return fail_null(error, EXIT_BAD_INPUT, "no case is left after `exclude`");
    return twins_choose_parts(cases, site, error) ? g_steal_pointer(&cases) : NULL;
}
