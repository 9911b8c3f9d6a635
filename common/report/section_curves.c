/* How memory grows with the number of HCAs, communicators and graphs. */
#include "base/sort.h"
#include "report/sections.h"

#define LEGEND "Worst rank"

static int64_t growth_to(const CaseResult *item, const GArray *marks, guint mark)
{
    return case_worst_growth(item, METRIC_GPU, g_array_index(marks, int, 0),
                             g_array_index(marks, int, mark));
}

/* "2.18.3, 2.22.3 to 2.25.1 ranks=4". Neighbours among `entries` make a range if only their release
 * differs. */
static const char *name_line(const Line *line, const GPtrArray *entries, Words *shared,
                             bool has_labels)
{
    g_autoptr(GString) name = g_string_new(NULL);
    const guint *members = (const guint *)(void *)line->members->data;
    for (guint start = 0, end = 0; start < line->members->len; start = ++end) {
        const Entry *first = entries->pdata[members[start]];
        const char *own = entry_settings(first, shared);
        for (; end + 1 < line->members->len && members[end + 1] == members[end] + 1; end++) {
            if (!g_str_equal(own, entry_settings(entries->pdata[members[end + 1]], shared)))
                break;
        }
        g_string_append(name, start ? ", " : "");
        if (has_labels)
            g_string_append(name, first->item->label);
        if (end > start)
            g_string_append_printf(name, "%s%s", end == start + 1 ? ", " : " to ",
                                   ((const Entry *)entries->pdata[members[end]])->item->label);
        if (*own || !has_labels)
            g_string_append_printf(name, "%s%s", has_labels ? " " : "", *own ? own : "(default)");
    }
    return text_keep(name->str);
}

/* Names the lines, whose members are positions in `named`, and adds the chart if it has any. */
static void finish(Chart *chart, const GPtrArray *named, const GPtrArray *all, Words *shared,
                   GPtrArray *charts)
{
    if (!chart->lines->len) {
        chart_free(chart);
        return;
    }
    bool has_labels = named->len == 1 || !entries_have_one_label(all);
    guint missing = 0;
    for (guint i = 0; i < all->len; i++)
        missing += ((const Entry *)all->pdata[i])->state != NULL;
    for (guint i = 0; i < chart->lines->len; i++) {
        Line *line = chart->lines->pdata[i];
        line->name = name_line(line, named, shared, has_labels);
    }
    chart_lines_fold(chart);
    if (missing)
        lines_add(chart->notes, "Left out: %u case%s with no figures.", missing, plural(missing));
    g_ptr_array_add(charts, chart);
}

/* A curve along the steps of one case. */
typedef struct {
    ItemKind items;
    int first_x;
    const char *kind, *what, *x_title;
} Curve;

static void add_curve(const Curve *curve, const GPtrArray *family, GPtrArray *charts)
{
    /* Its communicators are there to give the cost of its HCAs. */
    if (case_is_of_benchmark(((const Entry *)family->pdata[0])->item, "ib_hca_sweep"))
        return;
    Chart *chart = entries_chart(family, curve->kind, curve->what, LEGEND);
    chart->x_title = curve->x_title;
    chart->per = item_nouns[curve->items];
    for (guint i = 0; i < family->len; i++) {
        const Entry *entry = family->pdata[i];
        g_autoptr(GArray) marks = entry->state ? NULL : case_item_marks(entry->item, curve->items);
        g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
        for (guint mark = 0; marks && mark < marks->len; mark++) {
            Point point = {curve->first_x + (int)mark, growth_to(entry->item, marks, mark)};
            if (point.y != UNKNOWN)
                g_array_append_val(points, point);
        }
        if (points->len && line_end(points).x >= 2)
            chart_lines_add(chart, points, i);
    }
    g_autoptr(Words) shared = entries_shared(family);
    finish(chart, family, family, shared, charts);
}

static int compare_points(gconstpointer left, gconstpointer right)
{
    const Point *a = left;
    const Point *b = right;
    return a->x != b->x ? ORDER_OF(a->x, b->x) : ORDER_OF(a->y, b->y);
}

/* What a communicator costs in each case: a further one, or the first where there is no other. */
static GArray *hca_points(const GPtrArray *series)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0; i < series->len; i++) {
        const Entry *entry = series->pdata[i];
        int64_t cost = entry->state ? UNKNOWN : case_communicator_cost(entry->item, METRIC_GPU);
        if (cost != UNKNOWN)
            g_array_append_vals(points, &(Point){case_hcas_used(entry->item).most, cost}, 1);
    }
    g_array_sort(points, compare_points);
    return points;
}

static void hide_hcas(Words *words)
{
    words_set(words, "hcas", NULL);
    words_set(words, "hca_list", NULL);
}

static const char *label_of(const Entry *entry)
{
    return entry->item->label;
}

static const char *all_but_hcas_and_release(const Entry *entry)
{
    if (!words_has(entry->settings, "hcas") && !words_has(entry->settings, "hca_list"))
        return NULL;
    g_autoptr(Words) hidden = words_new();
    hide_hcas(hidden);
    const char *settings = entry_settings(entry, hidden);
    return text_format("%s\n%s\n%s", settings, entry->item->key.bench, entry->gpu);
}

static void add_hca_curve(const GPtrArray *family, GPtrArray *charts)
{
    const char *comms = words_get(((const Entry *)family->pdata[0])->settings, "comms");
    Chart *chart = entries_chart(family, "hcas",
                                 g_strcmp0(comms, "1") ? "GPU memory of each further communicator"
                                                       : "GPU memory of the first communicator",
                                 LEGEND);
    chart->x_title = "HCAs that NCCL used per node";
    /* On a twin the cost is no straight line. */
    chart->per = words_has(((const Entry *)family->pdata[0])->settings, "machine")
                     ? "HCA, on average"
                     : "HCA";
    g_autoptr(GPtrArray) all_series = entries_group(family, label_of);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (guint i = 0; i < all_series->len; i++) {
        const GPtrArray *series = all_series->pdata[i];
        g_autoptr(GArray) points = hca_points(series);
        g_ptr_array_add(firsts, series->pdata[0]);
        if (points->len && line_point(points, 0).x < line_end(points).x)
            chart_lines_add(chart, points, i);
    }
    g_autoptr(Words) shared = entries_shared(family);
    hide_hcas(shared);
    finish(chart, firsts, family, shared, charts);
}

void section_curves(Page *page)
{
    static const Curve curves[] = {
        {ITEM_COMMUNICATOR, 1, "communicators", "GPU memory added after the first communicator",
         "communicators, each used once"},
        {ITEM_GRAPH, 0, "graphs", "GPU memory added by capturing graphs", "graphs captured"},
    };
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    g_autoptr(GPtrArray) over_hcas = entries_group(page->drawn, all_but_hcas_and_release);
    for (guint i = 0; i < over_hcas->len; i++)
        add_hca_curve(over_hcas->pdata[i], charts);
    g_autoptr(GPtrArray) families = page_families(page, true);
    g_ptr_array_extend_and_steal(families, page_families(page, false));
    for (size_t curve = 0; curve < G_N_ELEMENTS(curves); curve++) {
        for (guint i = 0; i < families->len; i++)
            add_curve(&curves[curve], families->pdata[i], charts);
    }
    if (charts->len)
        page_heading(page, "curves", "Curves",
                     "What each further HCA, communicator and graph costs. Cases with the same "
                     "figures share a line, and a rate is the mean from its first point to its "
                     "last.");
    for (guint i = 0; i < charts->len; i++)
        page_chart(page, charts->pdata[i]);
}
