/* Draws stacked bars, a row each, with their totals, and their remarks in a column beside them. */
#include "report/drawing.h"

#define THICKNESS 18
#define ROW 25
#define BASELINE 13 /* of a row's text */
#define GAP 8
#define TOTALS 60.0 /* the room for them */
#define LONGEST_NAME 70
#define WIDEST_BESIDE 140 /* where any name is wider, each stands above its bar */

/* `widest` is the total that reaches 100%. */
static void draw_stack(const Chart *chart, guint row, int64_t widest, double y, GString *out)
{
    int64_t total = chart_total(chart, row);
    double x = 0;
    FOR_EACH (const Series, part, chart->series) {
        int64_t bytes = series_point(part, row).y;
        if (bytes <= 0)
            continue;
        double width = 100 * (double)bytes / (double)widest;
        const char *number = format_number(in_mib(bytes), false);
        put(out,
            "<rect class=\"part %s\" x=\"%.2f%%\" y=\"%.0f\" width=\"%.2f%%\" height=\"%d\">"
            "<title>%s: %s MiB</title></rect>\n",
            part->colour, x, y, width, THICKNESS, part->name, number);
        /* On a wide screen, 1% is at least 4 pixels. A narrow one hides these. */
        if (text_width(number) < 4 * width && bytes != total)
            put(out, "<text class=\"inside middle\" x=\"%.2f%%\" y=\"%.0f\">%s</text>\n",
                x + width / 2, y + BASELINE, number);
        x += width;
    }
    put(out, "<text class=\"bold\" x=\"%.2f%%\" dx=\"6\" y=\"%.0f\">%s</text>\n", x, y + BASELINE,
        format_number(in_mib(total), false));
}

void draw_bars(const Chart *chart, Drawing *drawing)
{
    double names = 0;
    int64_t widest = 1;
    double remarks = 0;
    for (guint row = 0; row < chart->bars->len; row++) {
        const Bar *bar = &g_array_index(chart->bars, Bar, row);
        names = MAX(names, text_width(shorten(bar->name, LONGEST_NAME)) + GAP);
        widest = MAX(widest, chart_total(chart, row));
        remarks = MAX(remarks, bar->has_figure && bar->remark ? text_width(bar->remark) : 0);
    }
    drawing->left = names > WIDEST_BESIDE ? 0 : names;
    drawing->right = TOTALS + remarks + GAP;
    drawing->least_width = MAX(drawing->least_width, names - drawing->right);
    for (guint row = 0; row < chart->bars->len; row++) {
        const Bar *bar = &g_array_index(chart->bars, Bar, row);
        put(drawing->out, "<text x=\"%.0f\" y=\"%.0f\">%s</text>\n", -drawing->left,
            drawing->height + BASELINE, shorten(bar->name, LONGEST_NAME));
        drawing->height += names > WIDEST_BESIDE ? THICKNESS : 0;
        if (bar->has_figure)
            draw_stack(chart, row, widest, drawing->height, drawing->out);
        if (bar->remark)
            put(drawing->out, "<text class=\"%s\" x=\"%d%%\" dx=\"%.0f\" y=\"%.0f\">%s</text>\n",
                bar->tone, bar->has_figure ? 100 : 0, bar->has_figure ? TOTALS : 0,
                drawing->height + BASELINE, bar->remark);
        drawing->height += ROW;
    }
}
