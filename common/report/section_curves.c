/* How memory grows with the number of HCAs, communicators and graphs. It follows the peaks. */
#include "base/sort.h"
#include "report/sections.h"

#define LEGEND "Worst rank of each case that has figures, with its mean slope"
#define HCA_SETTINGS "hcas= hca_list="

/* "2.18.3, 2.22.3 to 2.25.1". The line's members are positions in `group`. */
static const char *name_line(const Series *line, const GPtrArray *group)
{
    g_autoptr(GString) name = g_string_new(NULL);
    const int *members = (const int *)(void *)line->members->data;
    const char *shared =
        group->len == 1 || group_has_releases(group) ? NULL : group_settings(group);
    for (guint i = 0; i < line->members->len; i++) {
        bool follows = !shared && i && members[i - 1] == members[i] - 1;
        bool is_followed = i + 1 < line->members->len && members[i + 1] == members[i] + 1;
        if (follows && is_followed)
            continue;
        g_string_append(name, follows ? " to " : name->len ? ", " : "");
        g_string_append(name, case_name(group->pdata[members[i]], shared));
    }
    return text_keep(name->str);
}

/* Names each line, with its mean slope "per" something, and adds the chart if it has any. */
static void finish(Page *page, Chart *chart, const GPtrArray *named, const char *per)
{
    chart_choose_lines(chart);
    FOR_EACH (Series, line, chart->series) {
        Point first = series_point(line, 0);
        Point last = series_point(line, line->points->len - 1);
        double slope = in_mib(last.y - first.y) / (double)(last.x - first.x);
        line->name = text_format("%s: %s MiB per %s", name_line(line, named),
                                 format_number(slope, false), per);
    }
    page_chart(page, chart);
}

/* A curve along the steps of each case. Communicators count from the first, and graphs from 0. */
static void add_item_curve(Page *page, const GPtrArray *group, ItemKind kind)
{
    const char *items = text_format("%ss", item_nouns[kind]);
    Chart *chart =
        group_chart(group, items, text_format("GPU memory of further %s", items), LEGEND);
    chart->x_title = items;
    for (guint i = 0; i < group->len; i++) {
        const CaseResult *item = group->pdata[i];
        g_autoptr(GArray) marks = trouble_of(item).word ? NULL : case_item_marks(item, kind);
        g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
        for (guint mark = 0; marks && mark < marks->len; mark++) {
            Point point = {kind == ITEM_COMMUNICATOR ? mark + 1 : mark,
                           case_worst_growth(item, METRIC_GPU, g_array_index(marks, int, 0),
                                             g_array_index(marks, int, mark))};
            if (point.y != UNKNOWN)
                g_array_append_val(points, point);
        }
        chart_add_line(chart, points, (int)i);
    }
    finish(page, chart, group, item_nouns[kind]);
}

/* What a communicator costs in each case: a further one, or the first where there is no other. */
static GArray *hca_points(const GPtrArray *cases)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    FOR_EACH (const CaseResult, item, cases) {
        int64_t cost = trouble_of(item).word ? UNKNOWN : case_communicator_cost(item, METRIC_GPU);
        if (cost == UNKNOWN)
            continue;
        /* NCCL may leave some unused, so that several cases are one point. */
        Point point = {case_hcas_used(item).most, cost};
        if (!g_array_binary_search(points, &point, compare_int64s, NULL))
            g_array_sort(g_array_append_val(points, point), compare_int64s);
    }
    return points;
}

static const char *label_of(const CaseResult *item)
{
    return item->label;
}

static const char *all_but_hcas_and_release(const CaseResult *item)
{
    const char *rest = settings_without(item, HCA_SETTINGS);
    bool has_hcas = !g_str_equal(rest, settings_without(item, ""));
    return has_hcas ? text_format("%s\n%s", kind_of(item), rest) : NULL;
}

static void add_hca_curve(Page *page, const GPtrArray *group)
{
    bool is_first = case_key_count(&((const CaseResult *)group->pdata[0])->key, "comms", 0) == 1;
    const char *what =
        text_format("GPU memory of %s communicator", is_first ? "the first" : "each further");
    Chart *chart = group_chart(group, "hcas", what, LEGEND);
    chart->x_title = "HCAs that NCCL used per node";
    g_autoptr(GPtrArray) releases = groups_by(group, label_of);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (guint i = 0; i < releases->len; i++) {
        g_autoptr(GArray) points = hca_points(releases->pdata[i]);
        g_ptr_array_add(firsts, ((const GPtrArray *)releases->pdata[i])->pdata[0]);
        chart_add_line(chart, points, (int)i);
    }
    finish(page, chart, firsts, "HCA");
}

void section_curves(Page *page)
{
    g_autoptr(GPtrArray) over_hcas = groups_by(page->drawn, all_but_hcas_and_release);
    for (guint i = 0; i < over_hcas->len; i++)
        add_hca_curve(page, over_hcas->pdata[i]);
    g_autoptr(GPtrArray) groups = groups_of_charts(page->drawn);
    FOR_EACH (const GPtrArray, group, groups) {
        if (case_is_of_benchmark(group->pdata[0], "comm_sweep"))
            add_item_curve(page, group, ITEM_COMMUNICATOR);
        add_item_curve(page, group, ITEM_GRAPH);
    }
}
