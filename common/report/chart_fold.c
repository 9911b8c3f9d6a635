/* Keeps a chart of any number of lines small: equal lines are one, and the surplus is a band. */
#include "report/chart.h"

#include "base/sort.h"

void line_free(Line *line)
{
    g_free(line->name);
    g_array_unref(line->points);
    g_clear_pointer(&line->floor, g_array_unref);
    g_array_unref(line->members);
    g_free(line);
}

static Line *line_new(Chart *chart, GArray *points)
{
    Line *line = g_new(Line, 1);
    *line = (Line){.points = g_array_ref(points), .members = g_array_new(0, 0, sizeof(guint))};
    g_ptr_array_add(chart->lines, line);
    return line;
}

void chart_lines_add(Chart *chart, GArray *points, guint member)
{
    g_autoptr(GBytes) key = g_bytes_new_static(points->data, points->len * sizeof(Point));
    Line *line = g_hash_table_lookup(chart->lines_by_points, key);
    if (!line) {
        line = line_new(chart, points);
        g_hash_table_insert(chart->lines_by_points, g_steal_pointer(&key), line);
    }
    g_array_append_val(line->members, member);
}

static int highest_first(gconstpointer left, gconstpointer right)
{
    int64_t a = line_end((*(const Line *const *)left)->points).y;
    int64_t b = line_end((*(const Line *const *)right)->points).y;
    return ORDER_OF(b, a);
}

void chart_lines_sort(Chart *chart)
{
    g_ptr_array_sort(chart->lines, highest_first);
}

int point_compare(gconstpointer left, gconstpointer right)
{
    const Point *a = left;
    const Point *b = right;
    return a->x != b->x ? ORDER_OF(a->x, b->x) : ORDER_OF(a->y, b->y);
}

/* Gives the band the least and the most that the points have at each x. */
static void fill_band(Line *band, GArray *points)
{
    g_array_sort(points, point_compare);
    for (guint i = 0; i < points->len; i++) {
        Point point = line_point(points, i);
        if (i == 0 || line_point(points, i - 1).x != point.x)
            g_array_append_val(band->floor, point);
        if (i + 1 == points->len || line_point(points, i + 1).x != point.x)
            g_array_append_val(band->points, point);
    }
}

void chart_lines_fold(Chart *chart)
{
    g_hash_table_remove_all(chart->lines_by_points);
    guint count = chart->lines->len;
    if (count <= COLOURS)
        return;
    chart_lines_sort(chart);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    Line *band = line_new(chart, points);
    band->floor = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GArray) covered = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = COLOURS - 1; i < count; i++) {
        const Line *line = chart->lines->pdata[i];
        g_array_append_vals(band->members, line->members->data, line->members->len);
        g_array_append_vals(covered, line->points->data, line->points->len);
    }
    fill_band(band, covered);
    band->name = g_strdup_printf("the range of the other %u", band->members->len);
    g_ptr_array_remove_range(chart->lines, COLOURS - 1, count - (COLOURS - 1));
}
