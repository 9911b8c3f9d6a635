/* Peak memory, stacked by step: by release, and by setting where there is only one release. */
#include "base/sort.h"
#include "report/sections.h"

#define PEAK_LEGEND "MiB on the worst rank, without the CUDA context"

/* A jump stands out when it is this much of the longest bar. */
#define LEAP 0.1
#define LONGEST_CAUSE 20

/* What the steps of one name added to each bar. */
typedef struct {
    const char *step;
    int first_seq;
    int64_t largest;
    int64_t bytes[];
} StepPart;

static void add_parts(const CaseResult *item, guint bar, guint bars, GHashTable *by_step,
                      GPtrArray *steps)
{
    int64_t peak = 0;
    for (int seq = 0; seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        int64_t level =
            cell_is_setup(cell) ? 0 : case_worst_growth(item, METRIC_GPU, AFTER_SETUP, seq);
        if (level <= peak)
            continue;
        StepPart *part = g_hash_table_lookup(by_step, cell->step);
        if (!part) {
            part = g_malloc0(sizeof *part + bars * sizeof *part->bytes);
            part->step = cell->step;
            part->first_seq = seq;
            g_hash_table_insert(by_step, (char *)cell->step, part);
            g_ptr_array_add(steps, part);
        }
        part->first_seq = MIN(part->first_seq, seq);
        part->bytes[bar] += level - peak;
        part->largest = MAX(part->largest, part->bytes[bar]);
        peak = level;
    }
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    const StepPart *a = *(const StepPart *const *)left;
    const StepPart *b = *(const StepPart *const *)right;
    return ORDER_OF(b->largest, a->largest);
}

static int earliest_first(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    return (*(const StepPart *const *)left)->first_seq -
           (*(const StepPart *const *)right)->first_seq;
}

/*
 * Fills the bar of each entry. A step's part of a bar is how far the steps of its name raised the
 * peak so far. So no part is negative, and they add up to the peak.
 */
static void stack_steps(Chart *chart, const GPtrArray *entries)
{
    g_autoptr(GHashTable) by_step = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        if (!entry->state)
            add_parts(entry->item, i, entries->len, by_step, steps);
    }
    chart->total_title = "peak";
    g_ptr_array_sort(steps, largest_first);
    if (steps->len)
        g_qsort_with_data(steps->pdata, (int)MIN(steps->len, COLOURS), sizeof(gpointer),
                          earliest_first, NULL);
    for (guint step = 0; step < steps->len; step++) {
        const StepPart *part = steps->pdata[step];
        if (step <= COLOURS)
            g_ptr_array_add(chart->parts, (char *)(step < COLOURS ? part->step : "other steps"));
        for (guint i = 0; i < entries->len; i++) {
            Bar *bar = chart->bars->pdata[i];
            bar->parts[MIN(step, COLOURS)] += part->bytes[i];
            bar->total += part->bytes[i];
        }
    }
}

/* The step that moved furthest in the direction of the jump, and how far unless that is all of it.
 */
static const char *find_cause(const Chart *chart, const Bar *before, const Bar *bar)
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
    const char *number = format_number(in_mib(furthest), true);
    const char *step = shorten(chart->parts->pdata[cause], LONGEST_CAUSE);
    return furthest == bar->jump ? step : text_format("%s %s", step, number);
}

/* Marks each bar that differs from the one before by more than the gate's default tolerance. */
static void mark_jumps(Chart *chart)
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

/* Files from different days can differ in more than the release, which would get the blame. */
static void note_other_differences(Chart *chart, const GPtrArray *family)
{
    const CaseResult *first = NULL;
    bool differs[FACTS] = {false};
    for (guint i = 0; i < family->len; i++) {
        const Entry *entry = family->pdata[i];
        if (entry->state)
            continue;
        first = first ? first : entry->item;
        g_autoptr(GArray) differences = circumstances_differences(first->facts, entry->item->facts);
        for (guint j = 0; j < differences->len; j++)
            differs[g_array_index(differences, Difference, j).fact] = true;
    }
    for (Fact fact = 0; fact < FACTS; fact++) {
        if (differs[fact] && fact_info[fact].is_given)
            lines_add(chart->notes, "These runs also differ in %s, which may cause a jump.",
                      fact_info[fact].title);
    }
}

static Chart *chart_of(const GPtrArray *family, bool by_release)
{
    const char *what = text_format("Peak GPU memory by %s release",
                                   case_library_title(((const Entry *)family->pdata[0])->item));
    Chart *chart = by_release ? entries_chart(family, "releases", what, PEAK_LEGEND)
                              : entries_chart(family, "settings", "Peak GPU memory", PEAK_LEGEND);
    g_autoptr(Words) shared = entries_shared(family);
    for (guint i = 0; i < family->len; i++) {
        const Entry *entry = family->pdata[i];
        const char *own = entry_settings(entry, shared);
        const char *plain = by_release || family->len == 1 ? entry->item->label : "(default)";
        Bar bar = {.name = *own ? own : plain, .state = entry->state};
        g_ptr_array_add(chart->bars, g_memdup2(&bar, sizeof bar));
    }
    stack_steps(chart, family);
    if (by_release) {
        mark_jumps(chart);
        note_other_differences(chart, family);
    }
    return chart;
}

static void add_charts(Page *page, bool by_release, const char *id, const char *title,
                       const char *lead)
{
    g_autoptr(GPtrArray) families = page_families(page, by_release);
    if (!families->len)
        return;
    page_heading(page, id, title, lead);
    for (guint i = 0; i < families->len; i++)
        page_chart(page, chart_of(families->pdata[i], by_release));
}

void section_peaks(Page *page)
{
    add_charts(page, true, "releases", "By release",
               "The most that each release held, split by the steps that raised it. Arrows mark "
               "a change from the last figure above that is beyond the gate's default tolerance, "
               "and name the step that moved most.");
    add_charts(page, false, "settings", "By step",
               "The most that each case of one release held, split by the steps that raised it.");
}
