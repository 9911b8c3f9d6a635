/* Draws lines over a count: of HCAs, communicators, graphs or cycles. */
#include "report/canvas.h"

#include <math.h>

#define MOST_DOTS 16

typedef struct {
    Point low, high; /* y = 0 is always between them */
    double unit;
    const char *unit_name;
} Extent;

static void extend(Extent *extent, const GArray *points)
{
    for (guint i = 0; points && i < points->len; i++) {
        Point point = line_point(points, i);
        extent->low = (Point){MIN(extent->low.x, point.x), MIN(extent->low.y, point.y)};
        extent->high = (Point){MAX(extent->high.x, point.x), MAX(extent->high.y, point.y)};
    }
}

static Extent extent_of(const Chart *chart)
{
    Extent extent = {{INT64_MAX, 0}, {0, 0}, (double)MIB, "MiB"};
    for (guint i = 0; i < chart->lines->len; i++) {
        const Line *line = chart->lines->pdata[i];
        extend(&extent, line->points);
        extend(&extent, line->floor);
    }
    int64_t span = extent.high.y - extent.low.y;
    if (chart->counts)
        return (Extent){extent.low, extent.high, 1, "count"};
    if (span > 0 && span < GRANULE_BYTES)
        return (Extent){extent.low, extent.high, (double)KIB, "KiB"};
    return extent;
}

static void draw_legend(const Chart *chart, const Extent *extent, Canvas *canvas)
{
    for (guint i = 0; i < chart->lines->len; i++) {
        const Line *line = chart->lines->pdata[i];
        Point first = line_point(line->points, 0);
        Point last = line_end(line->points);
        /* The name gives way, so that the rate is never cut. */
        g_autofree char *name = shorten(line->name, canvas->is_narrow ? 70 : 200);
        g_autoptr(GString) text = g_string_new(name);
        if (chart->per && !line->floor && last.x > first.x) {
            double slope = (double)(last.y - first.y) / (double)(last.x - first.x);
            g_autofree char *number = format_number(slope / extent->unit, false);
            g_string_append_printf(text, ": %s %s per %s", number, extent->unit_name, chart->per);
        }
        g_autofree char *style = g_strdup_printf("key s%u", line->floor ? COLOURS : i);
        canvas_key(canvas, style, text->str);
    }
    canvas_end_legend(canvas);
}

typedef struct {
    Scale x, y;
    double unit;
    const char *unit_name;
} Plot;

static void put_vertex(const Plot *plot, Point point, GString *out)
{
    put(out, "%.1f,%.1f ", axis_at(&plot->x, (double)point.x),
        axis_at(&plot->y, (double)point.y / plot->unit));
}

static void draw_line(const Plot *plot, const Line *line, guint colour, GString *out)
{
    const GArray *points = line->points;
    const GArray *floor = line->floor;
    const char *element = floor ? "polygon" : "polyline";
    put(out, "<%s class=\"%s s%u\" points=\"", element, floor ? "band" : "line",
        floor ? COLOURS : colour);
    for (guint i = 0; i < points->len; i++)
        put_vertex(plot, line_point(points, i), out);
    for (guint i = floor ? floor->len : 0; i-- > 0;)
        put_vertex(plot, line_point(floor, i), out);
    put(out, "\"><title>%s</title></%s>\n", line->name, element);
    for (guint i = 0; !floor && i < points->len; i++) {
        if (points->len > MOST_DOTS && i < points->len - 1)
            continue;
        Point point = line_point(points, i);
        double y = (double)point.y / plot->unit;
        g_autofree char *number = format_number(y, false);
        put(out,
            "<circle class=\"key s%u\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\">"
            "<title>%s at %d</title></circle>\n",
            colour, axis_at(&plot->x, (double)point.x), axis_at(&plot->y, y), number, (int)point.x);
    }
}

/* Also sets where the x axis starts, which is to the right of the numbers. */
static void draw_y_axis(Plot *plot, Canvas *canvas)
{
    Scale *axis = &plot->y;
    int first = (int)floor(axis->low / axis->step);
    int last = (int)ceil(axis->high / axis->step);
    axis->low = first * axis->step;
    axis->high = last * axis->step;
    g_autofree char *widest = format_number(MAX(axis->high, -axis->low), axis->low < 0);
    plot->x.from = canvas->left + text_width(widest, TEXT_SIZE) + 10;
    canvas_text(canvas, "soft", canvas->left, axis->to - 18, canvas->right, plot->unit_name);
    for (int tick = first; tick <= last; tick++) {
        double y = axis_at(axis, tick * axis->step);
        g_autofree char *number = format_number(tick * axis->step, false);
        put(canvas->out, "<path class=\"%s\" d=\"M%.0f %.1fH%.0f\"/>\n", tick ? "grid" : "zero",
            plot->x.from, y, plot->x.to);
        canvas_text(canvas, "soft end", plot->x.from - 8, y, canvas->right, number);
    }
}

void chart_lines_draw(const Chart *chart, Canvas *canvas)
{
    Extent extent = extent_of(chart);
    draw_legend(chart, &extent, canvas);
    Plot plot = {
        axis_new((double)extent.low.x, (double)extent.high.x, canvas->is_narrow ? 6 : 12),
        axis_new((double)extent.low.y / extent.unit, (double)extent.high.y / extent.unit, 6),
        extent.unit, extent.unit_name};
    bool is_flat = extent.low.y == extent.high.y;
    plot.y.to = canvas->y + 22;
    plot.y.from = canvas->y = plot.y.to + (is_flat ? 50 : 220);
    plot.x.to = canvas->right - 10;
    draw_y_axis(&plot, canvas);
    canvas->y += 2;
    canvas_x_axis(canvas, &plot.x, plot.y.from, chart->x_title);
    for (guint i = chart->lines->len; i-- > 0;)
        draw_line(&plot, chart->lines->pdata[i], i, canvas->out);
}
