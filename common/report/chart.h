/* A chart as figures and words. It holds no layout, so one chart is drawn at several widths.
 * Its names and titles are kept, as by text_keep(). */
#pragma once

#include "base/quantity.h"

#include <glib.h>
#include <stdbool.h>

/* How many parts or lines get a colour of their own. Further parts share grey. */
#define COLOURS 8

typedef struct {
    const char *name;
    const char *state;          /* a word, when there is no figure */
    int64_t parts[COLOURS + 1]; /* in bytes, by position in the chart's `parts` */
    int64_t total;
    int64_t jump; /* since the last bar with a figure; 0 when that is within the gate's tolerance */
    bool is_leap; /* the jump is large for its chart */
    const char *cause; /* the step that has most of the jump, or NULL */
} Bar;

typedef struct {
    int64_t x, y;
} Point;

typedef struct {
    const char *name;
    GArray *points;  /* of Point, by x */
    GArray *members; /* of guint: the caller's numbers for all that had these very points */
    int64_t peak;
} Line;

typedef struct {
    const char *name; /* of its file, without ".svg" */
    const char *title, *subtitle;
    GPtrArray *notes;

    GPtrArray *bars;         /* of Bar */
    GPtrArray *parts;        /* the names of what they are stacked from, borrowed */
    const char *total_title; /* what a whole bar is, for the axis */

    GPtrArray *lines; /* or else lines */
    const char *x_title;
    const char *per; /* if set, the legend gives each line's mean slope "per" this */
    bool counts;     /* y is a count, and not bytes */
} Chart;

Chart *chart_new(void);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

/* Adds a note on where it ran. Any of the three may be empty. */
void chart_note_site(Chart *chart, const char *gpu, const char *driver, const char *transport);

/* A whole SVG file, with its own style and background. */
char *chart_file(const Chart *chart);

/* Appends the chart for wide and for narrow screens. The page must have chart.css. */
void chart_write_figure(const Chart *chart, GString *out);

/* Adds a line of at least one point. If one has those points already, that gains a member. */
void chart_lines_add(Chart *chart, GArray *points, guint member);

/* Puts those first that reach highest. */
void chart_lines_sort(Chart *chart);

/* Where there are more lines than colours, keeps the highest ones and the lowest, and says so. */
void chart_lines_fold(Chart *chart);

static inline Point line_point(const GArray *points, guint index)
{
    return g_array_index(points, Point, index);
}

static inline Point line_end(const GArray *points)
{
    return line_point(points, points->len - 1);
}
