/* The leak verdict on a case, from the trend of every rank and metric. */
#include "tables/leaks.h"

#include "results/levels.h"

#include <math.h>
#include <string.h>

static int end_of(const LeakVerdict *verdict, guint cycle)
{
    return g_array_index(verdict->ends, int, cycle);
}

/* The first cycle is taken to be as long as the second. */
static int first_step_of(const LeakVerdict *verdict)
{
    return 2 * end_of(verdict, 0) - end_of(verdict, 1) + 1;
}

static void find_cycles(LeakVerdict *verdict)
{
    const CaseResult *item = verdict->item;
    for (int seq = 0; case_is_trusted(item) && seq < item->steps; seq++) {
        if (case_step_kind(item, seq) == STEP_CYCLE && !case_step_trouble(item, seq))
            g_array_append_val(verdict->ends, seq);
    }
    if (verdict->ends->len < FEWEST_LEAK_CYCLES || first_step_of(verdict) < 1)
        g_array_set_size(verdict->ends, 0);
}

static bool is_worse(Trend a, Trend b)
{
    return a.kind != b.kind ? a.kind > b.kind : a.per_cycle > b.per_cycle || a.settled > b.settled;
}

/* A cycle with no figure stays at the level before it, so that a gap cannot hide a leak. */
static bool read_levels(const LeakVerdict *verdict, Metric metric, int repeat, int rank,
                        int64_t *levels)
{
    const CaseResult *item = verdict->item;
    int before = case_step_before(item, first_step_of(verdict));
    int64_t start = before < 0 ? 0 : case_cell(item, repeat, before, rank)->level[metric];
    bool known = start != UNKNOWN;
    for (guint cycle = 0; cycle < verdict->ends->len; cycle++) {
        int64_t level = case_cell(item, repeat, end_of(verdict, cycle), rank)->level[metric];
        start = start == UNKNOWN ? level : start;
        known &= level != UNKNOWN;
        levels[cycle] = level != UNKNOWN ? level - start : cycle ? levels[cycle - 1] : 0;
    }
    return known;
}

/* Each rank's worst trend in any repeat, as a leak may land on another rank each time. */
static Trend *trends_of(LeakVerdict *verdict, Metric metric)
{
    int ranks = verdict->item->key.ranks;
    g_autofree int64_t *levels = g_new(int64_t, verdict->ends->len);
    Trend *trends = g_new0(Trend, ranks);
    verdict->known[metric] = true;
    for (int run = 0; run < verdict->item->repeats * ranks; run++) {
        int rank = run % ranks;
        verdict->known[metric] &= read_levels(verdict, metric, run / ranks, rank, levels);
        Trend trend = trend_of(levels, (int)verdict->ends->len, metrics[metric].resolution);
        trends[rank] = is_worse(trend, trends[rank]) ? trend : trends[rank];
    }
    return trends;
}

/* The GPU fills at the pace of all that is on it, which may be several ranks. */
static double cycles_left(const LeakVerdict *verdict, int rank, double per_cycle)
{
    guint last = verdict->ends->len - 1;
    guint half = verdict->ends->len / 2;
    const Cell *end = case_cell(verdict->item, 0, end_of(verdict, last), rank);
    const Cell *middle = case_cell(verdict->item, 0, end_of(verdict, last - half), rank);
    int64_t free_bytes = known_difference(end->gpu_total_bytes, end->gpu_device_bytes);
    int64_t filled = known_difference(end->gpu_device_bytes, middle->gpu_device_bytes);
    return free_bytes == UNKNOWN || filled == UNKNOWN
               ? NAN
               : (double)free_bytes / MAX(per_cycle, (double)filled / half);
}

static void add_finding(LeakVerdict *verdict, Metric metric, const Trend *trends, TrendKind kind)
{
    int ranks = verdict->item->key.ranks;
    g_autofree bool *chosen = g_new0(bool, ranks);
    int worst = -1;
    for (int rank = 0; rank < ranks; rank++) {
        chosen[rank] = trends[rank].kind == kind;
        if (chosen[rank] && (worst < 0 || is_worse(trends[rank], trends[worst])))
            worst = rank;
    }
    if (worst < 0)
        return;
    bool on_gpu = metric == METRIC_GPU;
    LeakFinding finding = {
        metric, trends[worst],
        on_gpu && case_has_reading(verdict->item, READING_DIVIDED) ? NULL
                                                                   : g_steal_pointer(&chosen),
        on_gpu && kind == TREND_GROWTH ? cycles_left(verdict, worst, trends[worst].per_cycle)
                                       : NAN};
    g_array_append_val(verdict->findings, finding);
    verdict->rising[metric] |= kind == TREND_RISING;
    if (kind == TREND_RISING && verdict->outcome == LEAK_NONE)
        verdict->outcome = LEAK_UNJUDGED;
    verdict->outcome = kind == TREND_GROWTH ? LEAK_FOUND : verdict->outcome;
}

static void finding_clear(gpointer finding)
{
    g_free(((LeakFinding *)finding)->ranks);
}

LeakVerdict *leak_verdict_new(const CaseResult *item)
{
    LeakVerdict *verdict = NEW(LeakVerdict, .item = item, .outcome = LEAK_UNJUDGED,
                               .ends = g_array_new(FALSE, FALSE, sizeof(int)),
                               .findings = g_array_new(FALSE, FALSE, sizeof(LeakFinding)));
    g_array_set_clear_func(verdict->findings, finding_clear);
    find_cycles(verdict);
    if (!verdict->ends->len)
        return verdict;
    if (case_is_of_benchmark(item, "leak") && strstr(item->key.params, "pattern=calls"))
        verdict->calls = case_key_count(&item->key, "calls", DEFAULT_LEAK_CALLS);
    /* A loop that lacks any step up to its end may still leak, but cannot be cleared. */
    const Cell *skipped = case_trouble(item);
    verdict->lacks_steps = skipped && skipped->seq <= end_of(verdict, verdict->ends->len - 1);
    verdict->outcome = verdict->lacks_steps ? LEAK_UNJUDGED : LEAK_NONE;
    for (Metric metric = 0; metric < METRICS; metric++) {
        g_autofree Trend *trends = trends_of(verdict, metric);
        for (TrendKind kind = TREND_GROWTH; kind > TREND_FLAT; kind--)
            add_finding(verdict, metric, trends, kind);
    }
    if (verdict->outcome == LEAK_NONE && !verdict->known[METRIC_GPU])
        verdict->outcome = LEAK_UNJUDGED;
    return verdict;
}

void leak_verdict_free(LeakVerdict *verdict)
{
    if (!verdict)
        return;
    g_array_unref(verdict->ends);
    g_array_unref(verdict->findings);
    g_free(verdict);
}

const LeakFinding *leak_verdict_finding(const LeakVerdict *verdict, Metric metric, TrendKind kind)
{
    FOR_EACH_IN (const LeakFinding, finding, verdict->findings) {
        if (finding->metric == metric && finding->worst.kind == kind)
            return finding;
    }
    return NULL;
}

const LeakFinding *leak_verdict_growth(const LeakVerdict *verdict, Metric metric)
{
    return leak_verdict_finding(verdict, metric, TREND_GROWTH);
}

bool leak_verdict_settles(const LeakVerdict *verdict, Metric metric)
{
    return leak_verdict_growth(verdict, metric) ||
           (verdict->known[metric] && !verdict->rising[metric] && !verdict->lacks_steps);
}

bool leaks_found(const GPtrArray *cases)
{
    for (guint i = 0; i < cases->len; i++) {
        g_autoptr(LeakVerdict) verdict = leak_verdict_new(cases->pdata[i]);
        if (verdict->outcome == LEAK_FOUND)
            return true;
    }
    return false;
}
