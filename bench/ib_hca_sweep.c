/* What each InfiniBand adapter costs per communicator, and what it buys in bandwidth. */
#include "base/lists.h"
#include "benchmarks.h"
#include "tables/summary.h"

#define ENOUGH_BANDWIDTH 0.95

static const Param params[] = {
    {COMMS_PARAM, .fallback = "3"},
    {.name = "size",
     MESSAGE_SIZE,
     .fallback = "4M",
     .implied = "4M",
     .help = "The middling message on each, or the first"},
    {TRAFFIC_PARAM},
    {.name = "large",
     MESSAGE_SIZE,
     .fallback = "512M",
     .implied = "512M",
     .help = "The all-reduce that is timed, on real HCAs only"},
    {0},
};

static void plan(const Case *item, Plan *steps)
{
    bool timed = fabrics[item->fabric].is_timed;
    int comms = (int)case_number(item, "comms");
    int64_t bytes = case_number(item, "size");
    /* What the timed size connects is part of each communicator's cost. */
    int64_t large = timed ? case_number(item, "large") : traffic_large_bytes(bytes);
    for (int comm = 0; comm < comms; comm++) {
        plan_add(steps, (Step){.kind = STEP_INIT, .index = comm + 1, .comm = comm});
        if (traffic_is_mixed(item)) {
            traffic_add_mix(steps, comm, comm + 1, bytes, large);
            continue;
        }
        plan_add_call(steps, (Op){.comm = comm, .bytes = bytes}, "", comm + 1);
        if (timed)
            plan_add_call(steps, (Op){.comm = comm, .bytes = large}, "_large", comm + 1);
    }
    if (timed)
        plan_add_bandwidth(steps, large);
    for (int index = 1; index <= comms; index++)
        plan_add(steps, (Step){.kind = STEP_DESTROY, .index = index, .comm = comms - index});
}

/* nccl-tests averages the ranks' times, which is the harmonic mean of their bandwidths. */
static int64_t bus_bandwidth(const CaseResult *item)
{
    int seq = case_find_step(item, "bandwidth", 0);
    if (seq < 0)
        return UNKNOWN;
    g_autofree int64_t *of_repeats = g_new(int64_t, item->repeats);
    for (int repeat = 0; repeat < item->repeats; repeat++) {
        double seconds_per_byte = 0;
        for (int rank = 0; rank < item->key.ranks; rank++) {
            int64_t rate = case_cell(item, repeat, seq, rank)->bus_bytes_per_s;
            if (rate <= 0)
                return UNKNOWN;
            seconds_per_byte += 1 / (double)rate / item->key.ranks;
        }
        of_repeats[repeat] = (int64_t)(1 / seconds_per_byte);
    }
    return median(of_repeats, item->repeats);
}

/* How many HCAs the case names: 0 for a list that only excludes some. */
static int count_asked(const CaseResult *item, const char *list)
{
    if (!list)
        return case_key_count(&item->key, "hcas", 0);
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    return *list == '^' ? 0 : (int)g_strv_length(names);
}

static void add_usage(Table *table, const CaseResult *item, int asked)
{
    HcaCounts used = case_hcas_used(item); /* per node */
    const char *remark = used.fewest < asked ? " (fewer)" : "";
    if (asked && used.most > asked)
        remark = " (more)";
    if (used.fewest == used.most)
        table_cell(table, "%d%s", used.most, remark);
    else
        table_cell(table, "%d-%d%s", used.fewest, used.most, remark);

    int64_t channels = case_first_facts(item)->channels;
    if (channels == UNKNOWN)
        table_cell(table, "-");
    else
        table_cell(table, "%d", (int)channels);
    table_cell(table, "%s", circumstances_join(item->facts, FACT_GPUDIRECT));
}

static void add_row(Summary *summary, const CaseResult *item)
{
    g_autoptr(Words) values = words_parse(item->key.params);
    const char *list = words_get(values, "hca_list");
    summary_start_row(summary, item);
    const char *modelled = fabric_named(item->key.fabric)->modelled;
    table_cell(summary->table, "%s%s%s", list ? list : words_get(values, "hcas"),
               modelled ? " " : "", modelled ? modelled : "");
    if (!summary_has_figures(item))
        return;

    g_autoptr(GArray) marks = case_item_marks(item, ITEM_COMMUNICATOR);
    add_usage(summary->table, item, count_asked(item, list));
    for (Metric metric = METRIC_GPU; metric <= METRIC_HOST_PINNED; metric++) {
        summary_growth(summary, item, metric, AFTER_SETUP,
                       marks->len ? g_array_index(marks, int, 0) : -1);
        table_mib(summary->table, case_item_cost(item, ITEM_COMMUNICATOR, metric));
    }
    int64_t bus_bytes_per_s = bus_bandwidth(item);
    if (bus_bytes_per_s != UNKNOWN)
        table_cell(summary->table, "%.1f", (double)bus_bytes_per_s / 1e9);
}

/* False when there is no curve to speak of. */
static bool write_slope(const GPtrArray *points, GString *out)
{
    const CaseResult *low = points->pdata[0];
    const CaseResult *high = points->pdata[points->len - 1];
    int fewest = case_hcas_used(low).most;
    int span = case_hcas_used(high).most - fewest;
    if (!span) {
        g_string_append_printf(out, "no cost per HCA can be given, as NCCL used %d in every case.",
                               fewest);
        return false;
    }
    /* With one communicator its one-time costs are in both ends of the slope, and cancel. */
    int64_t gpu =
        case_communicator_cost(high, METRIC_GPU) - case_communicator_cost(low, METRIC_GPU);
    int64_t pinned = known_difference(case_communicator_cost(high, METRIC_HOST_PINNED),
                                      case_communicator_cost(low, METRIC_HOST_PINNED));
    g_string_append_printf(out, "from %d to %d HCAs, each costs %.1f MiB of GPU memory", fewest,
                           fewest + span, shown_mib(gpu / span));
    if (pinned != UNKNOWN)
        g_string_append_printf(out, " and %.1f MiB of pinned host memory",
                               shown_mib(pinned / span));
    g_string_append(out, " per communicator on the worst rank.");
    if (points->len > 2 && fabric_named(low->key.fabric)->node == NODE_IS_DESCRIBED)
        g_string_append(out, " That is a mean: on a twin the cost is no straight line.");
    return true;
}

/* Only traffic between real nodes says what a job would get. */
static void write_advice(const GPtrArray *points, GString *out)
{
    const CaseResult *item = points->pdata[0];
    if (fabric_named(item->key.fabric)->node != NODE_IS_MACHINE || item->key.nodes < 2)
        return;
    int64_t best = 0;
    for (guint i = 0; i < points->len; i++)
        best = MAX(best, bus_bandwidth(points->pdata[i]));
    for (guint i = 0; best && i < points->len; i++) {
        int64_t own = bus_bandwidth(points->pdata[i]);
        if ((double)own < ENOUGH_BANDWIDTH * (double)best)
            continue;
        g_string_append_printf(out,
                               " The fewest that reach %.0f%% of the best bandwidth: %d (%.1f of "
                               "%.1f GB/s).",
                               ENOUGH_BANDWIDTH * 100, case_hcas_used(points->pdata[i]).most,
                               (double)own / 1e9, (double)best / 1e9);
        return;
    }
}

static int compare_used(gconstpointer a, gconstpointer b)
{
    return case_hcas_used(*(CaseResult **)a).most - case_hcas_used(*(CaseResult **)b).most;
}

static void summarise(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {
        "HCAs\nasked",  "HCAs\nused",    "channels",        "GPUDirect", "GPU\nfirst",
        "GPU\nfurther", "pinned\nfirst", "pinned\nfurther", "bus\nGB/s", NULL,
    };
    static const char *const axis[] = {"hcas", "hca_list", NULL};
    Summary *summary = summary_new(cases, headers, axis);

    /* A curve is the cases that differ in nothing but their HCAs. */
    g_autoptr(GPtrArray) curves = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = lists_new(g_str_hash, g_str_equal, NULL);
    FOR_EACH (CaseResult, item, cases)
        lists_add(by_name, summary_case_name(summary, item), item, curves);

    g_autoptr(GString) conclusions = g_string_new(NULL);
    FOR_EACH (const GPtrArray, members, curves) {
        g_autoptr(GPtrArray) points = g_ptr_array_new();
        for (guint i = 0; i < members->len; i++) {
            add_row(summary, members->pdata[i]);
            if (summary_has_figures(members->pdata[i]))
                g_ptr_array_add(points, members->pdata[i]);
        }
        if (points->len < 2)
            continue;
        g_ptr_array_sort(points, compare_used);
        g_string_append_printf(conclusions, "%s: ", summary_case_name(summary, members->pdata[0]));
        if (write_slope(points, conclusions))
            write_advice(points, conclusions);
        g_string_append_c(conclusions, '\n');
    }
    summary_write_table(summary, "Memory of the first and of each further communicator", out);
    g_string_append(out, conclusions->str);
    summary_write_notes(summary, out);
}

const Benchmark ib_hca_sweep_benchmark = {
    .name = "ib_hca_sweep",
    .summary = "Measures what each HCA costs, over 1, 2, 4 ... all of them. With none, it emulates "
               "some.",
    .params = params,
    .sweeps_hcas = true,
    .plan = plan,
    .summarise = summarise,
};
