#include "base/xml.h"

#include <stdbool.h>
#include <string.h>

#define REPLACEMENT 0xFFFD

static bool is_harmful(gunichar c)
{
    bool turns_text = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return turns_text || c == 0xFFFE || c == 0xFFFF;
}

void put(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(escaped, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        /* GLib writes control characters so, and XML 1.0 refuses most even as references. */
        bool is_control = strncmp(at, "&#x", 3) == 0;
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(out, is_control || is_harmful(c) ? REPLACEMENT : c);
        if (is_control)
            at = strchr(at, ';');
    }
}
