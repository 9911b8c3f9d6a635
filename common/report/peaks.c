#include "report/peaks.h"

#include "base/sort.h"
#include "gate/rules.h"
#include "report/markup.h"

/* A jump stands out when it is this much of the longest bar. */
#define LEAP 0.1
#define LONGEST_CAUSE 20

/* What the steps of one name added to each bar. */
typedef struct {
    const char *step;
    int first_seq;
    int64_t largest;
    int64_t parts[];
} Share;

static void add_shares(const CaseResult *item, guint bar, guint bars, GHashTable *by_step,
                       GPtrArray *shares)
{
    int64_t peak = 0;
    for (int seq = 0; seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        int64_t level =
            cell_is_setup(cell) ? 0 : case_worst_growth(item, METRIC_GPU, AFTER_SETUP, seq);
        if (level <= peak)
            continue;
        Share *share = g_hash_table_lookup(by_step, cell->step);
        if (!share) {
            share = g_malloc0(sizeof *share + bars * sizeof *share->parts);
            share->step = cell->step;
            share->first_seq = seq;
            g_hash_table_insert(by_step, (char *)cell->step, share);
            g_ptr_array_add(shares, share);
        }
        share->first_seq = MIN(share->first_seq, seq);
        share->parts[bar] += level - peak;
        share->largest = MAX(share->largest, share->parts[bar]);
        peak = level;
    }
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    const Share *a = *(const Share *const *)left;
    const Share *b = *(const Share *const *)right;
    return ORDER_OF(b->largest, a->largest);
}

static int earliest_first(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    return (*(const Share *const *)left)->first_seq - (*(const Share *const *)right)->first_seq;
}

void peaks_add_bars(Chart *chart, const GPtrArray *entries, const GPtrArray *names)
{
    g_autoptr(GHashTable) by_step = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        Bar *bar = g_new(Bar, 1);
        *bar = (Bar){
            .name = g_strdup(names->pdata[i]), .state = entry->state, .why = g_strdup(entry->why)};
        g_ptr_array_add(chart->bars, bar);
        if (!entry->state)
            add_shares(entry->item, i, entries->len, by_step, shares);
    }
    chart->total_title = "peak";
    g_ptr_array_sort(shares, largest_first);
    if (shares->len)
        g_qsort_with_data(shares->pdata, (int)MIN(shares->len, COLOURS), sizeof(gpointer),
                          earliest_first, NULL);
    for (guint step = 0; step < shares->len; step++) {
        const Share *share = shares->pdata[step];
        if (step <= COLOURS)
            g_ptr_array_add(chart->parts, (char *)(step < COLOURS ? share->step : "other steps"));
        for (guint i = 0; i < entries->len; i++) {
            Bar *bar = chart->bars->pdata[i];
            bar->parts[MIN(step, COLOURS)] += share->parts[i];
            bar->total += share->parts[i];
        }
    }
}

/* The step that moved furthest in the direction of the jump, and how far unless that is all of it.
 */
static char *find_cause(const Chart *chart, const Bar *before, const Bar *bar)
{
    int64_t sign = bar->jump > 0 ? 1 : -1;
    guint cause = 0;
    int64_t furthest = 0;
    for (guint step = 0; step < chart->parts->len; step++) {
        int64_t moved = bar->parts[step] - before->parts[step];
        if (sign * moved > sign * furthest) {
            furthest = moved;
            cause = step;
        }
    }
    g_autofree char *number = format_number(in_mib(furthest), true);
    g_autofree char *step = shorten(chart->parts->pdata[cause], LONGEST_CAUSE);
    return g_strconcat(step, furthest == bar->jump ? NULL : " ", number, NULL);
}

void peaks_mark_jumps(Chart *chart)
{
    Tolerance tolerance = metrics[METRIC_GPU].tolerance;
    int64_t highest = 0;
    for (guint i = 0; i < chart->bars->len; i++)
        highest = MAX(highest, ((const Bar *)chart->bars->pdata[i])->total);
    const Bar *before = NULL;
    for (guint i = 0; i < chart->bars->len; i++) {
        Bar *bar = chart->bars->pdata[i];
        if (bar->state)
            continue;
        int64_t low = before ? MIN(before->total, bar->total) : 0;
        if (before && tolerance_exceeded(tolerance, low, MAX(before->total, bar->total))) {
            bar->jump = bar->total - before->total;
            bar->is_leap = (double)ABS(bar->jump) > LEAP * (double)highest;
            bar->cause = find_cause(chart, before, bar);
        }
        before = bar;
    }
}
