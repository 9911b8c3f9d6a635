#include "report/chart.h"

#include "base/sort.h"

#include <string.h>

#define FEWEST_POINTS 3
#define MOST_LINES 8

Chart *chart_new(const char *name, const char *title, const char *subtitle)
{
    Chart *chart = LASTING(Chart, .name = name, .title = title, .subtitle = subtitle, .x_scale = 1);
    chart->notes = owning_array_new();
    chart->series = g_ptr_array_new();
    chart->bars = g_array_new(FALSE, FALSE, sizeof(Bar));
    return chart;
}

static Series *add_series(Chart *chart, Shape shape, const char *name)
{
    Series *series = LASTING(Series, shape, name, .symbol = shape == SHAPE_LINE ? "━" : "■");
    series->points = g_array_new(FALSE, FALSE, sizeof(Point));
    series->members = g_array_new(FALSE, FALSE, sizeof(int));
    g_ptr_array_add(chart->series, series);
    return series;
}

Series *chart_series(Chart *chart, Shape shape, const char *name)
{
    FOR_EACH (Series, series, chart->series) {
        if (g_str_equal(series->name, name))
            return series;
    }
    return add_series(chart, shape, text_keep(name));
}

void series_add(Series *series, guint x, int64_t y)
{
    while (series->points->len <= x)
        g_array_append_vals(series->points, &(Point){series->points->len, 0}, 1);
    Point *point = &g_array_index(series->points, Point, x);
    point->y += y;
    series->size = MAX(series->size, ABS(point->y));
}

int64_t chart_total(const Chart *chart, guint x)
{
    int64_t total = 0;
    FOR_EACH (const Series, series, chart->series)
        total += series->shape == SHAPE_PART ? series_point(series, x).y : 0;
    return total;
}

void chart_add_line(Chart *chart, const GArray *points, int member)
{
    if (points->len < FEWEST_POINTS)
        return;
    FOR_EACH (Series, line, chart->series) {
        if (line->points->len == points->len &&
            memcmp(line->points->data, points->data, points->len * sizeof(Point)) == 0) {
            g_array_append_val(line->members, member);
            return;
        }
    }
    Series *line = add_series(chart, SHAPE_LINE, "");
    g_array_append_vals(line->points, points->data, points->len);
    g_array_append_val(line->members, member);
    for (guint i = 0; i < points->len; i++)
        line->size = MAX(line->size, ABS(series_point(line, i).y));
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    return ORDER_OF((*(const Series *const *)right)->size, (*(const Series *const *)left)->size);
}

void chart_choose_lines(Chart *chart)
{
    guint count = chart->series->len;
    g_ptr_array_sort(chart->series, largest_first);
    if (count > MOST_LINES) {
        g_ptr_array_remove_range(chart->series, MOST_LINES - 1, count - MOST_LINES);
        lines_add(chart->notes, "Of %u lines, these are the %d largest, and the smallest.", count,
                  MOST_LINES - 1);
    }
}

static double character_width(gunichar c)
{
    if (c > 0x7F)
        return g_unichar_iswide(c) ? 15.6 : 10.8;
    if (strchr("fijlrtI .,:;/()-", (int)c))
        return 4.6;
    if (strchr("mwMW%@", (int)c))
        return 11.8;
    return g_ascii_islower(c) || g_ascii_isdigit(c) ? 7.7 : 9.1;
}

double text_width(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    double width = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        width += character_width(g_utf8_get_char(at));
    return width;
}

const char *shorten(const char *text, glong most)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    if (length <= most)
        return text_keep(valid);
    glong tail = (most - 1) / 3;
    g_autofree char *head = g_utf8_substring(valid, 0, most - 1 - tail);
    return text_format("%s…%s", head, g_utf8_offset_to_pointer(valid, length - tail));
}
