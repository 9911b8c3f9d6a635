/* Draws lines, stacked areas and marks over an x axis. */
#include "report/drawing.h"

#include <math.h>

#define TOP 36.0 /* above it are the unit and the marks */
#define BOTTOM 250.0
#define TICKS 6
#define MOST_DOTS 16

/* It has a tick at each multiple of `step`. `unit` is 1 of the axis, in a Point's terms. */
typedef struct {
    double low, high, step, unit;
} Axis;

static Axis axis_new(int64_t low, int64_t high, double unit)
{
    Axis axis = {.low = (double)low / unit, .high = (double)high / unit, .unit = unit};
    axis.high = MAX(axis.high, axis.low + 1);
    double rough = MAX((axis.high - axis.low) / TICKS, 1);
    axis.step = pow(10, floor(log10(rough)));
    if (rough > 5 * axis.step)
        axis.step *= 10;
    else if (rough > axis.step)
        axis.step *= rough > 2 * axis.step ? 5 : 2;
    return axis;
}

static double percent_at(const Axis *axis, double value)
{
    return 100 * (value / axis->unit - axis->low) / (axis->high - axis->low);
}

static double height_at(const Axis *axis, double value)
{
    return BOTTOM - (BOTTOM - TOP) * percent_at(axis, value) / 100;
}

/* Also widens `y` to whole ticks. */
static void draw_axes(const Axis *x, Axis *y, Drawing *drawing)
{
    int first = (int)floor(y->low / y->step);
    int last = (int)ceil(y->high / y->step);
    y->low = first * y->step;
    y->high = last * y->step;
    for (int tick = first; tick <= last; tick++) {
        double height = height_at(y, tick * y->step * y->unit);
        const char *number = format_number(tick * y->step, false);
        drawing->left = MAX(drawing->left, text_width(number) + 10);
        put(drawing->out,
            "<line class=\"grid\" x2=\"100%%\" y1=\"%.0f\" y2=\"%.0f\"/>"
            "<text class=\"soft end\" x=\"-8\" y=\"%.0f\">%s</text>\n",
            height, height, height + 4, number);
    }
    for (int tick = (int)ceil(x->low / x->step); tick * x->step <= x->high; tick++)
        put(drawing->out, "<text class=\"soft middle\" x=\"%.2f%%\" y=\"%.0f\">%s</text>\n",
            percent_at(x, tick * x->step * x->unit), BOTTOM + 18,
            format_number(tick * x->step, false));
}

/* An area reaches from 0 to the top of its part, and the parts below are then drawn over it. */
static void draw_path(const Series *series, const Axis *x, const Axis *y, int64_t *tops,
                      GString *out)
{
    bool is_area = series->shape == SHAPE_PART;
    put(out, "<svg viewBox=\"0 0 100 %.0f\" height=\"%.0f\" preserveAspectRatio=\"none\">", BOTTOM,
        BOTTOM);
    put(out, "<path class=\"%s %s\" d=\"", is_area ? "area" : "line", series->colour);
    for (guint i = 0; i < series->points->len; i++) {
        Point point = series_point(series, i);
        put(out, "%c%.2f %.1f", i ? 'L' : 'M', percent_at(x, (double)point.x),
            height_at(y, (double)(is_area ? tops[i] : point.y)));
        if (is_area)
            tops[i] -= point.y;
    }
    if (is_area)
        put(out, "V%.1fH0Z", height_at(y, 0));
    put(out, "\"><title>%s</title></path></svg>\n", series->name);
}

static void draw_points(const Series *series, const Axis *x, const Axis *y, GString *out)
{
    for (guint i = 0; i < series->points->len; i++) {
        Point point = series_point(series, i);
        double across = percent_at(x, (double)point.x);
        if (series->shape == SHAPE_MARKS)
            put(out,
                "<line class=\"mark %s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%.0f\" y2=\"%.0f\"/>"
                "<text class=\"symbol middle %s\" x=\"%.2f%%\" y=\"%.0f\">%s</text>\n",
                series->colour, across, across, TOP - 6, BOTTOM, series->colour, across, TOP - 8,
                series->symbol);
        else if (series->shape == SHAPE_LINE && series->points->len <= MOST_DOTS)
            put(out,
                "<circle class=\"%s\" cx=\"%.2f%%\" cy=\"%.1f\" r=\"3.5\"><title>%s</title>"
                "</circle>\n",
                series->colour, across, height_at(y, (double)point.y),
                format_number((double)point.y / y->unit, false));
    }
}

void draw_plot(const Chart *chart, Drawing *drawing)
{
    Point low = {INT64_MAX, 0};
    Point high = {0, 0};
    g_autoptr(GArray) tops = g_array_new(FALSE, FALSE, sizeof(int64_t));
    FOR_EACH (const Series, series, chart->series) {
        for (guint j = 0; j < series->points->len; j++) {
            Point point = series_point(series, j);
            point.y = series->shape == SHAPE_PART ? chart_total(chart, j) : point.y;
            if (series->shape == SHAPE_PART && j == tops->len)
                g_array_append_val(tops, point.y);
            low = (Point){MIN(low.x, point.x), MIN(low.y, point.y)};
            high = (Point){MAX(high.x, point.x), MAX(high.y, point.y)};
        }
    }
    bool is_small = high.y > low.y && high.y - low.y < GRANULE_BYTES;
    const char *unit = is_small ? "KiB" : "MiB";
    Axis x = axis_new(low.x, high.x, 1 / chart->x_scale);
    Axis y = axis_new(low.y, high.y, chart->counts ? 1 : (double)(is_small ? KIB : MIB));
    draw_axes(&x, &y, drawing);
    put(drawing->out,
        "<text class=\"soft\" x=\"%.0f\" y=\"12\">%s</text>\n"
        "<text class=\"soft middle\" x=\"50%%\" y=\"%.0f\">%s</text>\n",
        -drawing->left, chart->counts ? "count" : unit, BOTTOM + 36, chart->x_title);
    for (guint i = chart->series->len; i-- > 0;) {
        const Series *series = chart->series->pdata[i];
        if (series->shape != SHAPE_MARKS)
            draw_path(series, &x, &y, (int64_t *)(void *)tops->data, drawing->out);
        draw_points(series, &x, &y, drawing->out);
    }
    drawing->right = 18;
    drawing->height = BOTTOM + 44;
}
