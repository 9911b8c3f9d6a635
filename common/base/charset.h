/* The encodings in which Windows and spreadsheets save text. */
#pragma once

#include "base/error.h"

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The UTF-16 or UTF-32 whose byte order mark a file starts with, for append_as_utf8(); or NULL. */
const char *wide_charset(const char *start, gsize length);

/*
 * Appends the bytes up to the first character that is bad or cut, and returns how many those were.
 * With no charset it appends them all, as they are.
 */
gsize append_as_utf8(GString *out, const char *bytes, gsize length, const char *charset);

/* A whole file as valid UTF-8, with no byte order mark. The error names the line. */
char *text_decode(const char *bytes, gsize length, const char *path, GError **error);

/* From 1, with any line ends. */
int text_line_at(const char *text, gsize offset);
