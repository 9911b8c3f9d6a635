/* The encodings in which Windows and spreadsheets save text. */
#pragma once

#include <glib.h>

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/*
 * The name, for g_iconv_open(), of the UTF-16 or UTF-32 that a file starts in, or NULL. With no
 * byte order mark, the file must start in ASCII.
 */
const char *wide_charset(const char *start, gsize length);
