/* Draws lines over a count: of HCAs, communicators, graphs or cycles. */
#include "report/canvas.h"

#include <math.h>

#define MOST_DOTS 16

typedef struct {
    Scale x, y; /* y is in units, and 0 is always on it */
    double unit;
    const char *unit_name;
    bool is_flat;
} Plot;

/* Its axes are not placed yet. */
static Plot plot_of(const Chart *chart, bool is_narrow)
{
    Point low = {INT64_MAX, 0};
    Point high = {0, 0};
    for (guint i = 0; i < chart->lines->len; i++) {
        const Line *line = chart->lines->pdata[i];
        for (guint j = 0; j < line->points->len; j++) {
            Point point = line_point(line->points, j);
            low = (Point){MIN(low.x, point.x), MIN(low.y, point.y)};
            high = (Point){MAX(high.x, point.x), MAX(high.y, point.y)};
        }
    }
    Plot plot = {.unit = (double)MIB, .unit_name = "MiB"};
    if (chart->counts)
        plot = (Plot){.unit = 1, .unit_name = "count"};
    else if (high.y > low.y && high.y - low.y < GRANULE_BYTES)
        plot = (Plot){.unit = (double)KIB, .unit_name = "KiB"};
    plot.x = axis_new((double)low.x, (double)high.x, is_narrow ? 6 : 12);
    plot.y = axis_new((double)low.y / plot.unit, (double)high.y / plot.unit, 6);
    plot.is_flat = low.y == high.y;
    return plot;
}

static void draw_legend(const Chart *chart, const Plot *plot, Canvas *canvas)
{
    for (guint i = 0; i < chart->lines->len; i++) {
        const Line *line = chart->lines->pdata[i];
        Point first = line_point(line->points, 0);
        Point last = line_end(line->points);
        /* The name gives way, so that the rate is never cut. */
        const char *text = shorten(line->name, canvas->is_narrow ? 70 : 200);
        if (chart->per && last.x > first.x) {
            double slope = (double)(last.y - first.y) / (double)(last.x - first.x);
            const char *number = format_number(slope / plot->unit, false);
            text = text_format("%s: %s %s per %s", text, number, plot->unit_name, chart->per);
        }
        canvas_key(canvas, text_format("key s%u", i), text);
    }
    canvas_end_legend(canvas);
}

static void draw_line(const Plot *plot, const Line *line, guint colour, GString *out)
{
    const GArray *points = line->points;
    put(out, "<polyline class=\"line s%u\" points=\"", colour);
    for (guint i = 0; i < points->len; i++)
        put(out, "%.1f,%.1f ", axis_at(&plot->x, (double)line_point(points, i).x),
            axis_at(&plot->y, (double)line_point(points, i).y / plot->unit));
    put(out, "\"><title>%s</title></polyline>\n", line->name);
    for (guint i = points->len > MOST_DOTS ? points->len - 1 : 0; i < points->len; i++) {
        Point point = line_point(points, i);
        double y = (double)point.y / plot->unit;
        const char *number = format_number(y, false);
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
    const char *widest = format_number(MAX(axis->high, -axis->low), axis->low < 0);
    plot->x.from = canvas->left + text_width(widest, TEXT_SIZE) + 10;
    canvas_text(canvas, "soft", canvas->left, axis->to - 18, canvas->right, plot->unit_name);
    for (int tick = first; tick <= last; tick++) {
        double y = axis_at(axis, tick * axis->step);
        const char *number = format_number(tick * axis->step, false);
        put(canvas->out, "<path class=\"%s\" d=\"M%.0f %.1fH%.0f\"/>\n", tick ? "grid" : "zero",
            plot->x.from, y, plot->x.to);
        canvas_text(canvas, "soft end", plot->x.from - 8, y, canvas->right, number);
    }
}

void chart_lines_draw(const Chart *chart, Canvas *canvas)
{
    Plot plot = plot_of(chart, canvas->is_narrow);
    draw_legend(chart, &plot, canvas);
    plot.y.to = canvas->y + 22;
    plot.y.from = canvas->y = plot.y.to + (plot.is_flat ? 50 : 220);
    plot.x.to = canvas->right - 10;
    draw_y_axis(&plot, canvas);
    canvas->y += 2;
    canvas_x_axis(canvas, &plot.x, plot.y.from, chart->x_title);
    for (guint i = chart->lines->len; i-- > 0;)
        draw_line(&plot, chart->lines->pdata[i], i, canvas->out);
}
