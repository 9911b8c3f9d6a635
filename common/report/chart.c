/* A chart's data, and its frame: the headings and notes, as a file or as a figure of the page. */
#include "assets.h"
#include "base/sort.h"
#include "report/canvas.h"

#include <string.h>

#define WIDE 880
#define NARROW 350
#define TITLE_SIZE 17.0

static void line_free(gpointer data)
{
    Line *line = data;

    g_array_unref(line->points);
    g_array_unref(line->members);
    g_free(line);
}

Chart *chart_new(void)
{
    Chart *chart = g_new0(Chart, 1);
    chart->notes = g_ptr_array_new_with_free_func(g_free);
    chart->parts = g_ptr_array_new();
    chart->bars = g_ptr_array_new_with_free_func(g_free);
    chart->lines = g_ptr_array_new_with_free_func(line_free);
    return chart;
}

void chart_free(Chart *chart)
{
    if (!chart)
        return;

    g_ptr_array_unref(chart->notes);
    g_ptr_array_unref(chart->parts);
    g_ptr_array_unref(chart->bars);
    g_ptr_array_unref(chart->lines);
    g_free(chart);
}

void chart_lines_add(Chart *chart, GArray *points, guint member)
{
    for (guint i = 0; i < chart->lines->len; i++) {
        Line *line = chart->lines->pdata[i];
        if (line->points->len == points->len &&
            memcmp(line->points->data, points->data, points->len * sizeof(Point)) == 0) {
            g_array_append_val(line->members, member);
            return;
        }
    }
    Line line = {NULL, g_array_ref(points), g_array_new(FALSE, FALSE, sizeof(guint)), INT64_MIN};
    g_array_append_val(line.members, member);
    for (guint i = 0; i < points->len; i++)
        line.peak = MAX(line.peak, line_point(points, i).y);
    g_ptr_array_add(chart->lines, g_memdup2(&line, sizeof line));
}

static int highest_first(gconstpointer left, gconstpointer right)
{
    return ORDER_OF((*(const Line *const *)right)->peak, (*(const Line *const *)left)->peak);
}

void chart_lines_sort(Chart *chart)
{
    g_ptr_array_sort(chart->lines, highest_first);
}

void chart_lines_fold(Chart *chart)
{
    guint count = chart->lines->len;
    if (count <= COLOURS)
        return;
    chart_lines_sort(chart);
    g_ptr_array_remove_range(chart->lines, COLOURS - 1, count - COLOURS);
    lines_add(chart->notes, "Of %u lines, these are the %d that reach highest, and the lowest.",
              count, COLOURS - 1);
}

void chart_note_site(Chart *chart, const char *gpu, const char *driver, const char *transport)
{
    const char *const facts[][2] = {{"", gpu}, {"driver ", driver}, {"transport ", transport}};
    GString *note = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        if (*facts[i][1])
            g_string_append_printf(note, "%s%s%s", note->len ? " · " : "", facts[i][0],
                                   facts[i][1]);
    }
    g_ptr_array_add(chart->notes, g_string_free(note, FALSE));
}

static void write_svg(const Chart *chart, int width, const char *style, GString *out)
{
    g_autoptr(GString) body = g_string_new(NULL);
    double margin = width == NARROW ? 12 : 24;
    Canvas canvas = {body, margin, width - margin, margin - 4, .is_narrow = width == NARROW};
    canvas_paragraph(&canvas, "ink title", TITLE_SIZE, chart->title);
    canvas_paragraph(&canvas, "soft", TEXT_SIZE, chart->subtitle);
    canvas.y += 10;
    if (chart->bars->len)
        bars_draw(chart, &canvas);
    else
        chart_lines_draw(chart, &canvas);
    for (guint i = 0; i < chart->notes->len; i++)
        canvas_paragraph(&canvas, "soft", TEXT_SIZE, chart->notes->pdata[i]);

    int height = (int)(canvas.y + margin - 6);
    put(out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart %s\" role=\"img\" "
        "aria-label=\"%s\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
        canvas.is_narrow ? "narrow" : "wide", chart->title, width, height, width, height);
    if (style)
        g_string_append_printf(out, "<style>\n%s</style>\n", style);
    put(out, "<rect class=\"paper\" x=\"0.5\" y=\"0.5\" width=\"%d\" height=\"%d\" rx=\"10\"/>\n",
        width - 1, height - 1);
    g_string_append_printf(out, "%s</svg>\n", body->str);
}

char *chart_file(const Chart *chart)
{
    GString *out = g_string_new(NULL);

    write_svg(chart, WIDE, CHART_CSS, out);
    return g_string_free(out, FALSE);
}

void chart_write_figure(const Chart *chart, GString *out)
{
    put(out, "<figure id=\"%s\">\n", chart->name);
    write_svg(chart, WIDE, NULL, out);
    write_svg(chart, NARROW, NULL, out);
    put(out, "</figure>\n");
}
