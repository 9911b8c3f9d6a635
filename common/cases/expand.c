#include "cases/expand.h"

#include "base/text.h"
#include "machine/emulation.h"

typedef struct {
    const Sweep *sweep;
    const GPtrArray *libraries;
    GPtrArray *cases;
    GHashTable *seen;
    bool used[FABRIC_PARAMS]; /* whether any case took the fabric parameter */
} Expansion;

/* A list of Words: the points of the axes multiplied so far. */
static GPtrArray *points_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
}

static GPtrArray *one_empty_point(void)
{
    GPtrArray *points = points_new();
    g_ptr_array_add(points, words_new());
    return points;
}

/* Stops just past MAX_CASES, for the caller to refuse. */
static void append_product(GPtrArray *product, const GPtrArray *points, const char *name,
                           const GPtrArray *values)
{
    for (guint i = 0; i < points->len; i++) {
        for (guint j = 0; values && j < values->len && product->len <= MAX_CASES; j++) {
            Words *point = words_copy(points->pdata[i]);
            words_set(point, name, values->pdata[j]);
            g_ptr_array_add(product, point);
        }
    }
}

static void replace(GPtrArray **points, GPtrArray *product)
{
    g_ptr_array_unref(*points);
    *points = product;
}

static void multiply(GPtrArray **points, const char *name, const GPtrArray *values)
{
    GPtrArray *product = points_new();
    append_product(product, *points, name, values);
    replace(points, product);
}

static void multiply_param(GPtrArray **points, const Sweep *sweep, const Param *param)
{
    const GPtrArray *given = sweep_values(sweep, param);
    g_autoptr(GPtrArray) fallback = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(fallback, param_canonical(param, param->fallback, NULL));
    multiply(points, param->name, given ? given : fallback);
}

static const GPtrArray *fabric_values(const Sweep *sweep, int param)
{
    return sweep_values(sweep, &fabric_params[param]);
}

/* 1, 2, 4 ... and all, for the HCA sweep. Other benchmarks need a count only when emulating. */
static GPtrArray *default_hca_counts(const Sweep *sweep, Fabric fabric, const Layout *layout)
{
    GPtrArray *counts = g_ptr_array_new_with_free_func(g_free);
    bool emulated = fabric == FABRIC_EMULATED_IB;
    int all = emulated || !layout ? DEFAULT_EMULATED_HCAS : MAX(layout->most_hcas, 1);
    for (int count = 1; sweep->benchmark->sweeps_hcas && count < all; count *= 2)
        g_ptr_array_add(counts, g_strdup_printf("%d", count));
    if (sweep->benchmark->sweeps_hcas || emulated)
        g_ptr_array_add(counts, g_strdup_printf("%d", all));
    return counts;
}

/* Counts and explicit lists are points on one axis. */
static void multiply_hcas(GPtrArray **points, const Sweep *sweep, Fabric fabric,
                          const Layout *layout)
{
    const GPtrArray *counts = fabric_values(sweep, PARAM_HCAS);
    const GPtrArray *lists = fabric_values(sweep, PARAM_HCA_LIST);
    g_autoptr(GPtrArray) fallback = default_hca_counts(sweep, fabric, layout);
    if (!counts && !lists && !fallback->len)
        return;
    GPtrArray *product = points_new();
    append_product(product, *points, "hcas", counts || lists ? counts : fallback);
    append_product(product, *points, "hca_list", lists);
    replace(points, product);
}

static GPtrArray *param_points(Expansion *expansion, Fabric fabric, const Layout *layout)
{
    const Sweep *sweep = expansion->sweep;
    GPtrArray *points = one_empty_point();
    for (const Param *param = sweep->benchmark->params; param->name; param++)
        multiply_param(&points, sweep, param);
    for (int param = PARAM_LINK_RATE; param <= PARAM_GPUDIRECT; param++) {
        if (fabric == FABRIC_EMULATED_IB ||
            (fabric == FABRIC_AUTO && fabric_values(sweep, param))) {
            multiply_param(&points, sweep, &fabric_params[param]);
            expansion->used[param] = true;
        }
    }
    if (fabric != FABRIC_SOCKET) {
        multiply_hcas(&points, sweep, fabric, layout);
        expansion->used[PARAM_HCAS] = expansion->used[PARAM_HCA_LIST] = true;
    }
    return points;
}

static GPtrArray *env_points(const Sweep *sweep)
{
    GPtrArray *points = one_empty_point();
    for (guint i = 0; i < sweep->env->len; i++) {
        const Axis *axis = sweep->env->pdata[i];
        multiply(&points, axis->name, axis->values);
    }
    return points;
}

static void add_case(Expansion *expansion, Case pattern)
{
    g_autofree char *title = case_title(&pattern);
    if (!g_hash_table_add(expansion->seen,
                          g_strdup_printf("%p %s", (const void *)pattern.library, title)))
        return;
    g_tree_ref(pattern.params);
    g_tree_ref(pattern.env);
    g_ptr_array_add(expansion->cases, g_memdup2(&pattern, sizeof pattern));
}

static bool check_fabric(const Sweep *sweep, Fabric fabric, const Layout *layout, GError **error)
{
    if (fabric == FABRIC_SOCKET && sweep->benchmark->sweeps_hcas)
        return fail(error, EXIT_BAD_INPUT, "the socket fabric has no HCAs to sweep");
    if (fabric != FABRIC_EMULATED_IB)
        return true;
    if (layout && layout->nodes > 1)
        return fail(error, EXIT_BAD_INPUT,
                    "these ranks are on %d nodes, and emulated HCAs reach only one; launch on one "
                    "node, or on nodes that have HCAs",
                    layout->nodes);
    const GPtrArray *counts = fabric_values(sweep, PARAM_HCAS);
    for (guint i = 0; counts && i < counts->len; i++) {
        int64_t count = 0;
        if (!parse_count(counts->pdata[i], 1, EMULATED_HCAS, &count, NULL))
            return fail(error, EXIT_BAD_INPUT, "--hcas %s: at most %d HCAs can be emulated",
                        (const char *)counts->pdata[i], EMULATED_HCAS);
    }
    return true;
}

static bool add_cases(Expansion *expansion, int ranks, Fabric fabric, const Layout *layout,
                      GError **error)
{
    const Sweep *sweep = expansion->sweep;
    bool wants_hcas = sweep->benchmark->sweeps_hcas;
    for (int param = 0; param < FABRIC_PARAMS; param++)
        wants_hcas |= fabric_values(sweep, param) != NULL;
    if (fabric == FABRIC_AUTO && layout)
        fabric = fabric_choose(layout, wants_hcas);
    if (!check_fabric(sweep, fabric, layout, error))
        return false;

    g_autoptr(GPtrArray) params = param_points(expansion, fabric, layout);
    g_autoptr(GPtrArray) env = env_points(sweep);
    const GPtrArray *libraries = expansion->libraries;
    if (expansion->cases->len + (guint64)params->len * env->len * libraries->len > MAX_CASES)
        return fail(error, EXIT_BAD_INPUT, "the sweep has more than %d cases", MAX_CASES);
    for (guint p = 0; p < params->len; p++) {
        for (guint e = 0; e < env->len; e++) {
            for (guint l = 0; l < libraries->len; l++)
                add_case(expansion, (Case){sweep->benchmark, libraries->pdata[l], params->pdata[p],
                                           env->pdata[e], ranks, fabric});
        }
    }
    return true;
}

static bool add_cases_of_ranks(Expansion *expansion, int ranks, const Site *site, GError **error)
{
    if (site && ranks > site->size)
        return fail(error, EXIT_BAD_INPUT,
                    "a case has %d ranks but the job has %d; launch it with `mpirun -np %d`", ranks,
                    site->size, ranks);
    Layout layout = site ? site_layout(site, ranks) : (Layout){0};
    const GArray *fabrics = expansion->sweep->fabrics;
    for (guint i = 0; i < MAX(fabrics->len, 1); i++) {
        Fabric fabric = fabrics->len ? g_array_index(fabrics, Fabric, i) : FABRIC_AUTO;
        if (!add_cases(expansion, ranks, fabric, site ? &layout : NULL, error))
            return false;
    }
    return true;
}

static bool check_all_params_used(const Expansion *expansion, GError **error)
{
    for (int param = 0; param < FABRIC_PARAMS; param++) {
        if (expansion->used[param] || !fabric_values(expansion->sweep, param))
            continue;
        g_autofree char *flag = param_flag(&fabric_params[param]);
        return fail(error, EXIT_BAD_INPUT, "--%s needs --fabric %s", flag,
                    param <= PARAM_HCA_LIST ? "native, ib or emulated-ib" : "emulated-ib");
    }
    return true;
}

GPtrArray *sweep_expand(const Sweep *sweep, const GPtrArray *libraries, const Site *site,
                        GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Expansion expansion = {.sweep = sweep, .libraries = libraries, .cases = cases, .seen = seen};
    /* One rank bypasses most of NCCL, so it is never the default. */
    int default_ranks = site ? MAX(site->gpus, 2) : 0;
    for (guint i = 0; i < MAX(sweep->ranks->len, 1); i++) {
        int ranks = sweep->ranks->len ? g_array_index(sweep->ranks, int, i) : default_ranks;
        if (!add_cases_of_ranks(&expansion, ranks, site, error))
            return NULL;
    }
    return check_all_params_used(&expansion, error) ? g_steal_pointer(&cases) : NULL;
}
