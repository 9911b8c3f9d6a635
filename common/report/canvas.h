/* What all kinds of chart are drawn with, from top to bottom. Lengths are in pixels. */
#pragma once

#include "base/text.h"
#include "base/xml.h"
#include "report/chart.h"

#define TEXT_SIZE 12.0
#define LINE_HEIGHT 17.0

typedef struct {
    GString *out;
    double left, right;
    double y;        /* the top of what comes next */
    double legend_x; /* where the legend's next key goes, or 0 before its first */
    bool is_narrow;
} Canvas;

/* Maps values from `low` to `high` onto `from` to `to`. There is a tick at each multiple of `step`.
 */
typedef struct {
    double low, high, step;
    double from, to;
} Scale;

/* An axis with round ticks, which are whole numbers and about `ticks` many. */
Scale axis_new(double low, double high, int ticks);
double axis_at(const Scale *axis, double value);

/* No less than the text takes in common fonts. SVG cannot wrap, and the font is the reader's. */
double text_width(const char *text, double size);

/* At most `most` characters of `text`, with an ellipsis for its middle. */
const char *shorten(const char *text, glong most);

/* One line, whose middle is at `y`. Its middle is left out if it is wider than `room`. */
void canvas_text(Canvas *canvas, const char *style, double x, double y, double room,
                 const char *text);

/* Wrapped text, on at most a few lines. */
void canvas_paragraph(Canvas *canvas, const char *style, double size, const char *text);

/* Adds a key to the legend. `style` colours its swatch. */
void canvas_key(Canvas *canvas, const char *style, const char *text);
void canvas_end_legend(Canvas *canvas);

/* Vertical grid lines from `top` down to the canvas's `y`, and their numbers below. */
void canvas_x_axis(Canvas *canvas, const Scale *axis, double top, const char *title);

/* The two kinds of chart. */

void bars_draw(const Chart *chart, Canvas *canvas);
void chart_lines_draw(const Chart *chart, Canvas *canvas);
