/* The title, legend and notes around a drawing: as HTML on the page, and as SVG in a file. */
#include "assets.h"
#include "report/drawing.h"

#define FILE_WIDTH 880
#define MARGIN 24
#define LINE_HEIGHT 17
#define TITLE_SCALE 1.5
#define LONGEST_WORD 45
#define LONGEST_KEY 110

static Drawing draw(const Chart *chart, GString *out)
{
    Drawing drawing = {.out = out, .least_width = 80};
    if (chart->bars->len)
        draw_bars(chart, &drawing);
    else
        draw_plot(chart, &drawing);
    return drawing;
}

void chart_write_figure(const Chart *chart, GString *out)
{
    put(out, "<figure id=\"%s\" class=\"chart\">\n<figcaption><b>%s</b>%s</figcaption>\n<p>",
        chart->name, chart->title, chart->subtitle);
    FOR_EACH (const Series, series, chart->series)
        put(out, "<span><i class=\"%s\">%s</i> %s</span>\n", series->colour, series->symbol,
            series->name);
    g_autoptr(GString) shapes = g_string_new(NULL);
    Drawing drawing = draw(chart, shapes);
    put(out,
        "</p>\n<div class=\"scroll\"><svg role=\"img\" aria-label=\"%s\" height=\"%.0f\" "
        "style=\"padding: 0 %.0fpx 0 %.0fpx; min-width: %.0fpx\">\n",
        chart->title, drawing.height, drawing.right, drawing.left,
        drawing.left + drawing.least_width + drawing.right);
    g_string_append_printf(out, "%s</svg></div>\n", shapes->str);
    FOR_EACH (const char, text, chart->notes)
        put(out, "<small>%s</small>\n", text);
    put(out, "</figure>\n");
}

/* SVG text does not wrap, so a file's lines are broken here. */
typedef struct {
    GString *out;
    double y, room; /* of the line that is being written */
} Flow;

/* Makes room for something that wide, on a new line if need be. */
static void flow_take(Flow *flow, double width)
{
    if (width > flow->room) {
        flow->y += LINE_HEIGHT;
        flow->room = FILE_WIDTH - 2 * MARGIN;
        put(flow->out, "</tspan>\n<tspan x=\"%d\" y=\"%.0f\">", MARGIN, flow->y);
    }
    flow->room -= width;
}

static void write_paragraph(Flow *flow, const char *style, double scale, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    put(flow->out, "<text class=\"%s\"><tspan>", style);
    flow->room = 0;
    for (char **word = words; *word; word++) {
        const char *spaced = text_format("%s ", shorten(*word, LONGEST_WORD));
        flow_take(flow, scale * text_width(spaced));
        put(flow->out, "%s", spaced);
    }
    put(flow->out, "</tspan></text>\n");
}

static void write_legend(Flow *flow, const Chart *chart)
{
    put(flow->out, "<text><tspan>");
    flow->room = 0;
    flow->y += 8;
    FOR_EACH (const Series, series, chart->series) {
        const char *key = text_format(" %s\u2003", shorten(series->name, LONGEST_KEY));
        flow_take(flow, text_width(series->symbol) + text_width(key));
        put(flow->out, "<tspan class=\"%s\">%s</tspan>%s", series->colour, series->symbol, key);
    }
    put(flow->out, "</tspan></text>\n");
}

char *chart_file(const Chart *chart)
{
    g_autoptr(GString) shapes = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    Drawing drawing = draw(chart, shapes);
    Flow flow = {.out = body, .y = LINE_HEIGHT};
    write_paragraph(&flow, "title", TITLE_SCALE, chart->title);
    flow.y += 2;
    write_paragraph(&flow, "soft", 1, chart->subtitle);
    write_legend(&flow, chart);
    put(body, "<svg x=\"%.0f\" y=\"%.0f\" width=\"%.0f\">\n", MARGIN + drawing.left,
        flow.y + LINE_HEIGHT, FILE_WIDTH - 2 * MARGIN - drawing.left - drawing.right);
    g_string_append_printf(body, "%s</svg>\n", shapes->str);
    flow.y += LINE_HEIGHT + drawing.height;
    for (guint i = 0; i < chart->notes->len; i++)
        write_paragraph(&flow, "soft", 1, chart->notes->pdata[i]);

    GString *out = g_string_new(NULL);
    put(out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" role=\"img\" aria-label=\"%s\" "
        "width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\">\n",
        chart->title, FILE_WIDTH, flow.y + MARGIN, FILE_WIDTH, flow.y + MARGIN);
    g_string_append_printf(out,
                           "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" "
                           "height=\"100%%\" rx=\"10\"/>\n%s</svg>\n",
                           CHART_CSS, body->str);
    return g_string_free(out, FALSE);
}
