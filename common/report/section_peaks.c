/* Peak memory as bars: of each size of a twin by communicator, and of each case by step. */
#include "base/sort.h"
#include "report/sections.h"
#include "results/tally.h"

#define LEGEND "MiB on the worst rank, without the CUDA context"
#define SIZE_SETTINGS "ranks= nodes= tp= dp= pp= ep="
#define LONGEST_CAUSE 20

/*
 * A step's part of a bar is how far the steps of its name raised the peak so far. So no part is
 * negative, and they add up to the peak.
 */
static void stack_steps(Chart *chart, const CaseResult *item)
{
    int64_t peak = 0;
    for (int seq = item->setup_steps; seq < item->steps; seq++) {
        int64_t rise = MAX(case_worst_growth(item, METRIC_GPU, AFTER_SETUP, seq), peak) - peak;
        const char *step = case_cell(item, 0, seq, 0)->step;
        series_add(chart_series(chart, SHAPE_PART, step), chart->bars->len, rise);
        peak += rise;
    }
}

static void stack_communicators(Chart *chart, const CaseResult *item)
{
    int rank = case_fullest_rank(item);
    g_autoptr(GArray) tallies =
        case_tally(item, TALLY_BY_COMM, METRIC_GPU, 0, case_peak(item, METRIC_GPU).seq);
    FOR_EACH_IN (const Tally, tally, tallies) {
        const char *comm = tally->first->comm;
        const char *name = *comm ? text_format("communicator %s", comm) : "unnamed communicators";
        if (tally->by_rank)
            series_add(chart_series(chart, SHAPE_PART, name), chart->bars->len,
                       tally->by_rank[rank]);
    }
}

static bool is_extended(const CaseResult *item)
{
    FOR_EACH_IN (const Cell, cell, item->cells) {
        if (g_str_has_prefix(cell->note, NOTE_EXTENDED))
            return true;
    }
    return false;
}

static void add_bar(Chart *chart, const CaseResult *item, const char *name,
                    void (*stack)(Chart *, const CaseResult *))
{
    const char *trouble = trouble_of(item).word;
    Bar bar = {.name = name, .tone = "missing", .has_figure = !trouble};
    if (trouble)
        bar.remark = text_format("no figure: %s", trouble);
    else
        stack(chart, item);
    if (!trouble && is_extended(item))
        bar.remark = "not measured at this size";
    g_array_append_val(chart->bars, bar);
}

/* Remarks on a change beyond the gate's default tolerance, and names the step that moved most. */
static void mark_jump(Chart *chart, guint before, guint row)
{
    int64_t from = chart_total(chart, before);
    int64_t to = chart_total(chart, row);
    if (!tolerance_exceeded(metrics[METRIC_GPU].tolerance, MIN(from, to), MAX(from, to)))
        return;
    const char *cause = "";
    int64_t furthest = 0;
    FOR_EACH (const Series, step, chart->series) {
        int64_t moved = series_point(step, row).y - series_point(step, before).y;
        if (to > from ? moved > furthest : moved < furthest) {
            furthest = moved;
            cause = shorten(step->name, LONGEST_CAUSE);
        }
    }
    Bar *bar = &g_array_index(chart->bars, Bar, row);
    const char *jump = text_format("%s (%s)", format_number(in_mib(to - from), true), cause);
    bar->remark = bar->remark ? text_format("%s, %s", jump, bar->remark) : jump;
    bar->tone = to > from ? "rise" : "fall";
}

static void mark_jumps(Chart *chart, const GPtrArray *group)
{
    g_autoptr(StringSet) others = string_set_new();
    int before = -1;
    for (guint row = 0; row < group->len; row++) {
        if (!g_array_index(chart->bars, Bar, row).has_figure)
            continue;
        if (before >= 0)
            mark_jump(chart, before, row);
        /* Files from different days can differ in more than the release, which gets the blame. */
        g_autoptr(GArray) differences = circumstances_differences(
            ((const CaseResult *)group->pdata[before < 0 ? (int)row : before])->facts,
            ((const CaseResult *)group->pdata[row])->facts);
        FOR_EACH_IN (const Difference, difference, differences) {
            const FactInfo *fact = &fact_info[difference->fact];
            string_set_add(others, fact->is_given ? fact->title : "");
        }
        before = (int)row;
    }
    lines_add(chart->notes, "In brackets is the step that changed most from the release above.");
    if (g_tree_nnodes(others))
        lines_add(chart->notes, "These runs also differ in %s, which may cause a jump.",
                  string_set_join(others, " and "));
}

static void add_steps(Page *page, const GPtrArray *group)
{
    bool by_release = group_has_releases(group);
    const char *what =
        text_format("Peak GPU memory by %s release", case_library_title(group->pdata[0]));
    Chart *chart = by_release ? group_chart(group, "releases", what, LEGEND)
                              : group_chart(group, "settings", "Peak GPU memory", LEGEND);
    const char *shared = by_release || group->len == 1 ? NULL : group_settings(group);
    for (guint i = 0; i < group->len; i++)
        add_bar(chart, group->pdata[i], case_name(group->pdata[i], shared), stack_steps);
    if (by_release)
        mark_jumps(chart, group);
    page_chart(page, chart);
}

static const char *all_but_size(const CaseResult *item)
{
    const char *rest = settings_without(item, SIZE_SETTINGS);
    bool is_drawn = key_is_on_twin(&item->key) && !case_is_loop(item);
    return is_drawn ? text_format("%s\n%s\n%s", kind_of(item), item->label, rest) : NULL;
}

static int fewest_ranks_first(gconstpointer left, gconstpointer right)
{
    return (*(const CaseResult *const *)left)->key.ranks -
           (*(const CaseResult *const *)right)->key.ranks;
}

static void add_sizes(Page *page, GPtrArray *group)
{
    g_ptr_array_sort(group, fewest_ranks_first);
    if (fewest_ranks_first(&group->pdata[0], &group->pdata[group->len - 1]) == 0)
        return;
    Chart *chart = group_chart(group, "sizes", "NCCL's peak memory by number of GPUs", LEGEND);
    const char *hidden = text_format("%s ranks= nodes=", group_settings(group));
    FOR_EACH (const CaseResult, item, group) {
        const char *name =
            text_format("%d GPUs %s", item->key.ranks, settings_without(item, hidden));
        add_bar(chart, item, name, stack_communicators);
    }
    page_chart(page, chart);
}

void section_peaks(Page *page)
{
    g_autoptr(GPtrArray) sizes = groups_by(page->drawn, all_but_size);
    g_autoptr(GPtrArray) groups = groups_of_charts(page->drawn);
    if (groups->len)
        page_heading(page, "peaks", TONE_PLAIN, "Peaks and curves",
                     "The most that each case held, and what raised it.");
    for (guint i = 0; i < sizes->len; i++)
        add_sizes(page, sizes->pdata[i]);
    for (guint i = 0; i < groups->len; i++)
        add_steps(page, groups->pdata[i]);
}
