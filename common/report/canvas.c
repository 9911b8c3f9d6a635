#include "report/canvas.h"

#include <math.h>
#include <string.h>

#define MOST_LINES 5
#define SWATCH 16.0

Scale axis_new(double low, double high, int ticks)
{
    high = MAX(high, low + 1);
    double rough = MAX((high - low) / ticks, 1);
    double step = pow(10, floor(log10(rough)));
    if (rough > 5 * step)
        step *= 10;
    else if (rough > step)
        step *= rough > 2 * step ? 5 : 2;
    return (Scale){.low = low, .high = high, .step = step};
}

double axis_at(const Scale *axis, double value)
{
    return axis->from + (axis->to - axis->from) * (value - axis->low) / (axis->high - axis->low);
}

static double character_width(gunichar c)
{
    if (c > 0x7F)
        return g_unichar_iswide(c) ? 1.3 : 0.9;
    if (strchr("fijlrtI .,:;/()-", (int)c))
        return 0.38;
    if (strchr("mwMW%@", (int)c))
        return 0.98;
    return g_ascii_islower(c) || g_ascii_isdigit(c) ? 0.64 : 0.76;
}

double text_width(const char *text, double size)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    double width = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        width += character_width(g_utf8_get_char(at)) * size;
    return width;
}

const char *shorten(const char *text, glong most)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    if (length <= most)
        return text_keep(valid);
    glong tail = (most - 1) / 3;
    g_autofree char *head = g_utf8_substring(valid, 0, most - 1 - tail);
    return text_format("%s…%s", head, g_utf8_offset_to_pointer(valid, length - tail));
}

static const char *fit(const char *text, double size, double room)
{
    glong most = (glong)MAX(room / size * 3, 1);
    while (most > 1 && text_width(shorten(text, most), size) > room + 0.5)
        most--;
    return shorten(text, most);
}

static void put_text(Canvas *canvas, const char *style, double x, double y, double size,
                     const char *text)
{
    put(canvas->out, "<text class=\"%s\" x=\"%.0f\" y=\"%.0f\">%s</text>\n", style, x,
        y + size * 0.35, text);
}

void canvas_text(Canvas *canvas, const char *style, double x, double y, double room,
                 const char *text)
{
    put_text(canvas, style, x, y, TEXT_SIZE, fit(text, TEXT_SIZE, room));
}

/* Where the first line of valid `text` ends: at a space if it has one. */
static const char *find_break(const char *text, double size, double room)
{
    const char *space = NULL;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        space = *at == ' ' ? at : space;
        room -= character_width(g_utf8_get_char(at)) * size;
        if (room < 0 && at > text)
            return space && space > text ? space : at;
    }
    return strchr(text, '\0');
}

static void wrap(Canvas *canvas, const char *style, double x, double size, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    double height = LINE_HEIGHT * size / TEXT_SIZE;
    double room = canvas->right - x;
    int count = 0;
    for (const char *rest = valid; *rest; rest += strspn(rest, " ")) {
        bool is_last = ++count == MOST_LINES;
        const char *end = is_last ? strchr(rest, '\0') : find_break(rest, size, room);
        const char *line =
            is_last ? fit(rest, size, room) : text_format("%.*s", (int)(end - rest), rest);
        put_text(canvas, style, x, canvas->y + height / 2, size, line);
        canvas->y += height;
        rest = end;
    }
}

void canvas_paragraph(Canvas *canvas, const char *style, double size, const char *text)
{
    wrap(canvas, style, canvas->left, size, text);
}

void canvas_key(Canvas *canvas, const char *style, const char *text)
{
    double width = SWATCH + text_width(text, TEXT_SIZE);
    if (canvas->legend_x > 0 && canvas->legend_x + width <= canvas->right)
        canvas->y -= LINE_HEIGHT + 2;
    else
        canvas->legend_x = canvas->left;
    put(canvas->out,
        "<rect class=\"%s\" x=\"%.0f\" y=\"%.0f\" width=\"11\" height=\"11\" rx=\"3\"/>\n", style,
        canvas->legend_x, canvas->y + 3);
    wrap(canvas, "ink", canvas->legend_x + SWATCH, TEXT_SIZE, *text ? text : " ");
    canvas->legend_x += width + 14;
    canvas->y += 2;
}

void canvas_end_legend(Canvas *canvas)
{
    canvas->legend_x = 0;
    canvas->y += 10;
}

void canvas_x_axis(Canvas *canvas, const Scale *axis, double top, const char *title)
{
    int last = (int)floor(axis->high / axis->step);
    for (int tick = (int)ceil(axis->low / axis->step); tick <= last; tick++) {
        double x = axis_at(axis, tick * axis->step);
        const char *number = format_number(tick * axis->step, false);
        put(canvas->out, "<path class=\"grid\" d=\"M%.1f %.0fV%.0f\"/>\n", x, top, canvas->y + 3);
        put_text(canvas, "soft middle", x, canvas->y + 13, TEXT_SIZE, number);
    }
    put_text(canvas, "soft middle", (axis->from + axis->to) / 2, canvas->y + 30, TEXT_SIZE, title);
    canvas->y += 44;
}
