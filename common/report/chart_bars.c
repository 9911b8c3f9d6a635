/* Draws stacked bars, a row each, with the jumps in a column beside them. */
#include "report/canvas.h"

#define ROW 25.0
#define THICKNESS 18.0
#define GAP 8.0

typedef struct {
    Scale axis;
    bool names_above; /* when they are too long to stand beside the bars */
    double jumps_x, causes_x;
} Layout;

static const char *jump_text(const Bar *bar)
{
    return text_format("%s %s", bar->jump > 0 ? "▲" : "▼", format_number(in_mib(bar->jump), true));
}

/* How far the bar reaches on the side of 0 that `sign` has. */
static int64_t reach(const Bar *bar, int sign)
{
    int64_t sum = 0;
    for (int part = 0; part <= COLOURS; part++)
        sum += sign * bar->parts[part] > 0 ? bar->parts[part] : 0;
    return sum;
}

static bool is_used(const Chart *chart, guint part)
{
    for (guint i = 0; i < chart->bars->len; i++) {
        if (((const Bar *)chart->bars->pdata[i])->parts[part])
            return true;
    }
    return false;
}

static Layout lay_out(const Chart *chart, const Canvas *canvas)
{
    double names = 0;
    double jumps = 0;
    double causes = 0;
    double totals = 0;
    int64_t least = 0;
    int64_t most = 0;
    for (guint i = 0; i < chart->bars->len; i++) {
        const Bar *bar = chart->bars->pdata[i];
        const char *total = format_number(in_mib(bar->total), false);
        names = MAX(names, text_width(bar->name, TEXT_SIZE));
        totals = MAX(totals, text_width(total, TEXT_SIZE) + 2 * GAP);
        least = MIN(least, reach(bar, -1));
        most = MAX(most, reach(bar, 1));
        if (bar->jump)
            jumps = MAX(jumps, text_width(jump_text(bar), TEXT_SIZE) + GAP);
        if (bar->cause && !canvas->is_narrow)
            causes = MAX(causes, text_width(bar->cause, TEXT_SIZE));
    }
    Layout layout = {.axis = axis_new(in_mib(least), in_mib(most), canvas->is_narrow ? 4 : 8),
                     .names_above = names > (canvas->right - canvas->left) / 4,
                     .causes_x = canvas->right - causes,
                     .jumps_x = canvas->right - causes - jumps};
    layout.axis.from = canvas->left + (layout.names_above ? 0 : names + GAP);
    layout.axis.to = layout.jumps_x - totals;
    return layout;
}

static void draw_stack(const Chart *chart, const Bar *bar, const Scale *axis, Canvas *canvas)
{
    double middle = canvas->y + ROW / 2;
    int64_t gained = 0;
    int64_t freed = 0;
    for (guint part = 0; part < chart->parts->len; part++) {
        if (!bar->parts[part])
            continue;
        int64_t *end = bar->parts[part] > 0 ? &gained : &freed;
        double x = axis_at(axis, in_mib(*end + MIN(bar->parts[part], 0)));
        double width = axis_at(axis, in_mib(*end + MAX(bar->parts[part], 0))) - x;
        *end += bar->parts[part];
        const char *number = format_number(in_mib(bar->parts[part]), false);
        put(canvas->out,
            "<rect class=\"part f%u\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.0f\">"
            "<title>%s: %s MiB</title></rect>\n",
            part, x, middle - THICKNESS / 2, width, THICKNESS,
            (const char *)chart->parts->pdata[part], number);
        if (text_width(number, TEXT_SIZE) + 4 < width && bar->parts[part] != bar->total)
            canvas_text(canvas, "inside middle", x + width / 2, middle, width, number);
    }
    canvas_text(canvas, "ink bold", axis_at(axis, in_mib(gained)) + 6, middle, canvas->right,
                format_number(in_mib(bar->total), false));
}

static void draw_jump(const Bar *bar, const Layout *layout, Canvas *canvas)
{
    double middle = canvas->y + ROW / 2;
    const char *style =
        text_format("%s%s", bar->jump > 0 ? "rise" : "fall", bar->is_leap ? " bold" : "");
    canvas_text(canvas, style, layout->jumps_x, middle, canvas->right, jump_text(bar));
    if (bar->cause && !canvas->is_narrow)
        canvas_text(canvas, bar->is_leap ? "ink" : "soft", layout->causes_x, middle,
                    canvas->right - layout->causes_x, bar->cause);
}

static void draw_row(const Chart *chart, const Bar *bar, const Layout *layout, Canvas *canvas)
{
    if (layout->names_above) {
        canvas->y += 4;
        canvas_paragraph(canvas, "ink", TEXT_SIZE, bar->name);
        canvas->y -= 3;
    }
    double middle = canvas->y + ROW / 2;
    if (bar->is_leap)
        put(canvas->out,
            "<rect class=\"%s-row\" x=\"%.0f\" y=\"%.1f\" width=\"%.0f\" height=\"%.0f\" "
            "rx=\"4\"/>\n",
            bar->jump > 0 ? "rise" : "fall", canvas->left - 6, canvas->y + 0.5,
            canvas->right - canvas->left + 12, ROW - 1);
    if (!layout->names_above)
        canvas_text(canvas, "ink", canvas->left, middle, canvas->right, bar->name);
    if (bar->state) {
        canvas_text(canvas, "missing", layout->axis.from, middle, canvas->right - layout->axis.from,
                    text_format("no figure: %s", bar->state));
    } else {
        draw_stack(chart, bar, &layout->axis, canvas);
    }
    if (bar->jump)
        draw_jump(bar, layout, canvas);
    canvas->y += ROW;
}

void bars_draw(const Chart *chart, Canvas *canvas)
{
    for (guint part = 0; part < chart->parts->len; part++) {
        if (is_used(chart, part))
            canvas_key(canvas, text_format("f%u", part), chart->parts->pdata[part]);
    }
    canvas_end_legend(canvas);

    /* The grid goes under the rows, but only they know its height. */
    Layout layout = lay_out(chart, canvas);
    g_autoptr(GString) drawn = g_string_new(NULL);
    Canvas rows = *canvas;
    rows.out = drawn;
    for (guint i = 0; i < chart->bars->len; i++)
        draw_row(chart, chart->bars->pdata[i], &layout, &rows);
    double top = layout.names_above ? rows.y : canvas->y;
    canvas->y = rows.y + 4;
    if (chart->parts->len)
        canvas_x_axis(canvas, &layout.axis, top, text_format("%s, in MiB", chart->total_title));
    g_string_append(canvas->out, drawn->str);
}
