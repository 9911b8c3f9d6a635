/* The leak verdict on each case, from the trend of every rank and metric. */
#include "judge/leaks.h"

#include "model/plan.h"
#include "present/tables/summary.h"

/* The least change that is not noise. The driver hands out GPU and pinned memory in granules. */
static const int64_t resolutions[METRICS] = {
    [METRIC_GPU] = GRANULE_BYTES, [METRIC_HOST_PINNED] = MIB, [METRIC_HOST_RSS] = MIB,
    [METRIC_HEAP] = 64 * KIB,     [METRIC_FDS] = 1,           [METRIC_THREADS] = 1,
};

/* A case's judged loop. */
typedef struct {
    const CaseResult *item;
    GArray *ends; /* the seq of each `cycle` step */
    int calls;    /* per cycle, or 0 */
} Loop;

GArray *leaks_find_cycles(const CaseResult *item)
{
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(int));
    bool has_figures = case_is_trusted(item);
    for (int seq = 0; has_figures && seq < item->steps; seq++) {
        if (g_str_equal(case_cell(item, 0, seq, 0)->step, "cycle") && !case_step_trouble(item, seq))
            g_array_append_val(ends, seq);
    }
    /* The first cycle is taken to be as long as the second, so that must fit before its end. */
    const int *seqs = (const int *)(void *)ends->data;
    if (ends->len < FEWEST_LEAK_CYCLES || seqs[0] < seqs[1] - seqs[0])
        g_array_set_size(ends, 0);
    return ends;
}

static int first_step_of(const Loop *loop)
{
    const int *ends = (const int *)(void *)loop->ends->data;
    return ends[0] - (ends[1] - ends[0]) + 1;
}

static bool is_worse(Trend a, Trend b)
{
    return a.kind != b.kind ? a.kind > b.kind : a.per_cycle > b.per_cycle || a.settled > b.settled;
}

/* Each rank's worst trend in any repeat, as a leak may land on another rank each time. NULL if
 * unknown. */
static Trend *trends_of(const Loop *loop, Metric metric)
{
    const CaseResult *item = loop->item;
    int cycles = (int)loop->ends->len;
    int start = case_step_before(item, first_step_of(loop));
    g_autofree int64_t *levels = g_new(int64_t, cycles);
    g_autofree Trend *trends = g_new0(Trend, item->ranks);
    for (int run = 0; run < item->repeats * item->ranks; run++) {
        int repeat = run / item->ranks;
        int rank = run % item->ranks;
        for (int cycle = 0; cycle < cycles; cycle++) {
            const Cell *end = case_cell(item, repeat, g_array_index(loop->ends, int, cycle), rank);
            levels[cycle] = known_difference(
                end->level[metric],
                start < 0 ? 0 : case_cell(item, repeat, start, rank)->level[metric]);
            if (levels[cycle] == UNKNOWN)
                return NULL;
        }
        Trend trend = trend_of(levels, cycles, resolutions[metric]);
        trends[rank] = is_worse(trend, trends[rank]) ? trend : trends[rank];
    }
    return g_steal_pointer(&trends);
}

static bool metric_grows(const Loop *loop, Metric metric)
{
    g_autofree Trend *trends = loop->ends->len ? trends_of(loop, metric) : NULL;
    bool grows = false;
    for (int rank = 0; trends && rank < loop->item->ranks; rank++)
        grows |= trends[rank].kind == TREND_GROWTH;
    return grows;
}

static bool loop_leaks(const Loop *loop)
{
    bool leaks = false;
    for (Metric metric = 0; metric < METRICS; metric++)
        leaks |= metric_grows(loop, metric);
    return leaks;
}

bool leaks_metric_grows(const CaseResult *item, Metric metric)
{
    g_autoptr(GArray) ends = leaks_find_cycles(item);
    return metric_grows(&(Loop){item, ends, 0}, metric);
}

/* A loop that could not make all its calls may still leak, but cannot be cleared. */
static bool loop_is_clean(const Loop *loop)
{
    for (int seq = first_step_of(loop); seq < g_array_index(loop->ends, int, 0); seq++) {
        if (case_step_trouble(loop->item, seq))
            return false;
    }
    return !loop_leaks(loop);
}

bool leaks_found(const GPtrArray *cases)
{
    for (guint i = 0; i < cases->len; i++) {
        g_autoptr(GArray) ends = leaks_find_cycles(cases->pdata[i]);
        if (loop_leaks(&(Loop){cases->pdata[i], ends, 0}))
            return true;
    }
    return false;
}

static void write_amount(Metric metric, double amount, GString *out)
{
    if (!metrics[metric].in_bytes)
        g_string_append_printf(out, "%.3g", amount);
    else if (amount >= (double)MIB)
        g_string_append_printf(out, "%.1f MiB", amount / (double)MIB);
    else if (amount >= (double)KIB)
        g_string_append_printf(out, "%.1f KiB", amount / (double)KIB);
    else
        g_string_append_printf(out, "%.1f B", amount);
}

static void write_rate(const Loop *loop, Metric metric, double per_cycle, GString *out)
{
    write_amount(metric, loop->calls ? per_cycle / loop->calls : per_cycle, out);
    g_string_append(out, loop->calls ? " per call" : " per cycle");
}

/* The GPU fills at the pace of all that is on it, which for ranks that share it is more than one's.
 */
static void write_time_left(const Loop *loop, int rank, double per_cycle, GString *out)
{
    guint cycles = loop->ends->len;
    guint half = cycles / 2;
    const Cell *end = case_cell(loop->item, 0, g_array_index(loop->ends, int, cycles - 1), rank);
    const Cell *middle =
        case_cell(loop->item, 0, g_array_index(loop->ends, int, cycles - 1 - half), rank);
    int64_t free_bytes = known_difference(end->gpu_total_bytes, end->gpu_device_bytes);
    int64_t filled = known_difference(end->gpu_device_bytes, middle->gpu_device_bytes);
    if (free_bytes != UNKNOWN && filled != UNKNOWN)
        g_string_append_printf(out, "; the GPU is full in %.0f more cycles",
                               (double)free_bytes / MAX(per_cycle, (double)filled / half));
}

/* Describes the ranks whose trend is of one kind, by the worst of them. */
static void write_kind(const Loop *loop, Metric metric, const Trend *trends, TrendKind kind,
                       GString *out)
{
    int ranks = loop->item->ranks;
    g_autofree bool *chosen = g_new0(bool, ranks);
    int worst = -1;
    for (int rank = 0; rank < ranks; rank++) {
        chosen[rank] = trends[rank].kind == kind;
        if (chosen[rank] && (worst < 0 || is_worse(trends[rank], trends[worst])))
            worst = rank;
    }
    if (worst < 0)
        return;
    bool is_mean = metric == METRIC_GPU && case_has_reading(loop->item, READING_DIVIDED);
    g_autofree char *who =
        is_mean ? g_strdup("mean over a GPU's ranks") : format_ranks(chosen, ranks);
    g_string_append_printf(out, "  %s: ", metrics[metric].title);
    if (kind == TREND_GROWTH) {
        g_string_append(out, "GROWS by ");
        write_rate(loop, metric, trends[worst].per_cycle, out);
    } else {
        g_string_append(out, kind == TREND_ONE_TIME ? "a one-time cost of " : "a plateau of ");
        write_amount(metric, (double)trends[worst].settled, out);
    }
    if (kind == TREND_PLATEAU)
        g_string_append_printf(out, " from cycle %d", trends[worst].settled_at);
    g_string_append_printf(out, ", %s", who);
    if (kind == TREND_GROWTH && metric == METRIC_GPU)
        write_time_left(loop, worst, trends[worst].per_cycle, out);
    g_string_append_c(out, '\n');
}

static void write_findings(const Loop *loop, GString *out)
{
    g_autoptr(GString) limits = g_string_new(NULL);
    for (Metric metric = 0; metric < METRICS; metric++) {
        g_autofree Trend *trends = trends_of(loop, metric);
        if (!trends) {
            g_string_append_printf(out, "  %s: not known here\n", metrics[metric].title);
            continue;
        }
        for (TrendKind kind = TREND_GROWTH; kind > TREND_FLAT; kind--)
            write_kind(loop, metric, trends, kind, out);
        g_string_append_printf(limits, "%s %s ", limits->len ? "," : "", metrics[metric].name);
        write_amount(metric,
                     trend_sensitivity((int)loop->ends->len, resolutions[metric]) /
                         MAX(loop->calls, 1),
                     limits);
    }
    if (loop_is_clean(loop))
        g_string_append_printf(out, "  least steady growth that would show, per %s:%s\n",
                               loop->calls ? "call" : "cycle", limits->str);
}

static void write_loop(const Loop *loop, const char *name, GString *out)
{
    bool clean = loop_is_clean(loop);
    const char *unclean = loop_leaks(loop) ? "LEAK" : "no verdict, as steps were skipped:";
    g_string_append_printf(out, "%s  %s, over %u cycles\n", clean ? "no leak" : unclean, name,
                           loop->ends->len);
    write_findings(loop, out);
}

void leaks_write(const GPtrArray *cases, int (*calls_per_cycle)(const CaseResult *), GString *out)
{
    g_autoptr(Summary) summary = summary_new(cases, (const char *const[]){NULL}, NULL);
    bool any_clean = false;
    for (guint i = 0; i < cases->len; i++) {
        const CaseResult *item = cases->pdata[i];
        g_autoptr(GArray) ends = leaks_find_cycles(item);
        g_autofree char *name = summary_case_name(summary, item);
        Loop loop = {item, ends, calls_per_cycle ? calls_per_cycle(item) : 0};
        if (!ends->len)
            continue;
        write_loop(&loop, name, out);
        any_clean |= loop_is_clean(&loop);
    }
    if (any_clean)
        g_string_append(
            out,
            "\"No leak\" clears NCCL in these calls. It says nothing of the framework above it.\n");
}

static GStrv split_lines(GString *lines)
{
    GStrv each = g_strsplit(g_strchomp(lines->str), "\n", -1);
    for (char **line = each; *line; line++)
        g_strchug(*line);
    return each;
}

GStrv leaks_findings(const CaseResult *item)
{
    g_autoptr(GArray) ends = leaks_find_cycles(item);
    g_autoptr(GString) lines = g_string_new(NULL);
    if (ends->len)
        write_findings(&(Loop){item, ends, 0}, lines);
    return split_lines(lines);
}

GStrv leaks_describe(const CaseResult *item)
{
    g_autoptr(GArray) ends = leaks_find_cycles(item);
    g_autoptr(GString) lines = g_string_new(NULL);
    Loop loop = {item, ends, 0};
    for (Metric metric = 0; ends->len && metric < METRICS; metric++) {
        g_autofree Trend *trends = trends_of(&loop, metric);
        if (trends)
            write_kind(&loop, metric, trends, TREND_GROWTH, lines);
    }
    return split_lines(lines);
}
