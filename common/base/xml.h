/* Keeps users' text as text in HTML, SVG and XML. */
#pragma once

#include <glib.h>

/*
 * Appends markup. The format is trusted; every argument is escaped, for text or a quoted attribute.
 * What XML cannot hold, and what would reverse the text after it, becomes U+FFFD.
 */
void put(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
