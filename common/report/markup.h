/* Text and numbers for HTML and SVG. */
#pragma once

#include "base/text.h"
#include "base/xml.h"

/* Appends a table cell with a number, or with a dash for NAN. */
void put_number_cell(GString *out, double number);

/* At most `most` characters of `text`, with an ellipsis for its middle. */
char *shorten(const char *text, glong most);
