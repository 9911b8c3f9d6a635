#include "report/markup.h"

#include <math.h>

void put_number_cell(GString *out, double number)
{
    g_autofree char *text = isnan(number) ? g_strdup("–") : format_number(number, false);
    put(out, "<td class=\"number\">%s</td>", text);
}

char *shorten(const char *text, glong most)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    if (length <= most)
        return g_steal_pointer(&valid);
    glong tail = (most - 1) / 3;
    g_autofree char *head = g_utf8_substring(valid, 0, most - 1 - tail);
    return g_strconcat(head, "…", g_utf8_offset_to_pointer(valid, length - tail), NULL);
}
