#include "base/charset.h"

#include <string.h>

const char *wide_charset(const char *start, gsize length)
{
    static const struct {
        const char *mark;
        gsize length;
        const char *name;
    } signs[] = {
        {"\xFF\xFE\0\0", 4, "UTF-32LE"},
        {"\0\0\xFE\xFF", 4, "UTF-32BE"},
        {"\xFF\xFE", 2, "UTF-16LE"},
        {"\xFE\xFF", 2, "UTF-16BE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (length >= signs[i].length && memcmp(start, signs[i].mark, signs[i].length) == 0)
            return signs[i].name;
    }
    return NULL;
}

gsize append_as_utf8(GString *out, const char *bytes, gsize length, const char *charset)
{
    gsize used = length;
    gsize written = length;
    g_autofree char *text = NULL;
    if (charset) {
        text = g_convert(bytes, (gssize)length, "UTF-8", charset, &used, &written, NULL);
        /* At a bad character, GLib says where it is and drops what came before. */
        if (!text)
            text = g_convert(bytes, (gssize)used, "UTF-8", charset, NULL, &written, NULL);
    }
    g_string_append_len(out, charset ? text : bytes, (gssize)written);
    return used;
}

int text_line_at(const char *text, gsize offset)
{
    int line = 1;
    for (gsize i = 0; i < offset; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    return line;
}

char *text_decode(const char *bytes, gsize length, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_whole = append_as_utf8(text, bytes, length, wide_charset(bytes, length)) == length;
    const char *end = NULL;
    if (!g_utf8_validate_len(text->str, text->len, &end) || !is_whole)
        return fail_null(
            error, EXIT_BAD_INPUT,
            "%s:%d: this is not text in UTF-8 or UTF-16 with a byte order mark; save it as UTF-8",
            path, text_line_at(text->str, end - text->str));
    bool has_mark = g_str_has_prefix(text->str, UTF8_BYTE_ORDER_MARK);
    return g_strdup(text->str + (has_mark ? strlen(UTF8_BYTE_ORDER_MARK) : 0));
}
