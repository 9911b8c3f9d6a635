/* A chart as figures and words, with no layout. It lasts, and so must its texts. */
#pragma once

#include "base/text.h"

typedef struct {
    int64_t x, y;
} Point;

typedef enum { SHAPE_PART, SHAPE_LINE, SHAPE_MARKS } Shape;

/* A part of a stack, a line, or marks along the x axis. */
typedef struct {
    Shape shape;
    const char *name;
    const char *colour; /* a class of chart.css. The page chooses one if it is NULL. */
    const char *symbol; /* stands for it in the legend */
    GArray *points;     /* of Point, by x. A part has one for each bar, or each x from 0. */
    GArray *members;    /* of int: the caller's numbers for all that had this very line */
    int64_t size;       /* its largest y, either side of 0 */
} Series;

typedef struct {
    const char *name;
    const char *remark; /* beside the bar, or NULL */
    const char *tone;   /* the remark's class */
    bool has_figure;
} Bar;

typedef struct {
    const char *name; /* of its file, without ".svg" */
    const char *title, *subtitle;
    GPtrArray *notes;
    GPtrArray *series; /* parts are stacked in this order */
    GArray *bars;      /* of Bar. With none, the series are drawn over an x axis. */
    const char *x_title;
    double x_scale; /* what 1 of x is on that axis */
    bool counts;    /* y is a count, and not bytes */
} Chart;

Chart *chart_new(const char *name, const char *title, const char *subtitle);

/* The series of that name, which is added if it is new. */
Series *chart_series(Chart *chart, Shape shape, const char *name);

/* Adds to the y at one x. Those before it that have none are 0. */
void series_add(Series *series, guint x, int64_t y);

static inline Point series_point(const Series *series, guint at)
{
    return at < series->points->len ? g_array_index(series->points, Point, at) : (Point){at, 0};
}

/* The sum of the parts at one x. */
int64_t chart_total(const Chart *chart, guint x);

/* Adds a line, unless it has too few points to be a curve. An equal one gains a member instead. */
void chart_add_line(Chart *chart, const GArray *points, int member);

/* Puts the largest lines first. Of too many, it keeps those and the smallest, and says so. */
void chart_choose_lines(Chart *chart);

/* A whole SVG file, with its own style and background. */
char *chart_file(const Chart *chart);

/* Appends the chart to a page that has chart.css. */
void chart_write_figure(const Chart *chart, GString *out);

/* No less than a label takes in common fonts. The font is the reader's. */
double text_width(const char *text);

/* At most `most` characters of `text`, with an ellipsis for its middle. */
const char *shorten(const char *text, glong most);
