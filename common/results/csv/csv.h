/* RFC 4180 rows, with any delimiter. */
#pragma once

#include "results/csv/lines.h"

/* A bare line feed: results live in git, and a rank's terminal turns CR LF into CR CR LF. */
#define CSV_NEWLINE "\n"

#define CSV_MAX_FIELDS 16384

/* Too large for a stack. */
typedef struct {
    char *values[CSV_MAX_FIELDS]; /* without the blanks around them. They need not be UTF-8. */
    guint count;
    guint filled; /* how many of them are not empty */
    bool ends_in_quote;
    bool is_utf8;
    char text[MAX_ROW_BYTES + 1];
} CsvFields;

/* A whole row takes in further lines while a quote is open. */
typedef enum { CSV_ONE_LINE, CSV_WHOLE_ROW } CsvExtent;

/* Splits from the current line. Errors do not name the line. */
bool csv_read(CsvFields *fields, Lines *lines, char delimiter, CsvExtent extent, GError **error);

/* A quick test that is false for every field that is missing or guarded, and for few others. */
static inline bool csv_is_plain(const char *field)
{
    bool may_be_missing = *field == 'N' || *field == 'n';
    return g_ascii_isalnum(*field) &&
           (!may_be_missing || (field[1] && field[2] && field[3] && field[4]));
}

/* Whether the field is empty, or what pandas, R or a database writes for that, such as NaN. */
bool csv_is_missing(const char *field);

/*
 * Appends a field, quoted if need be. Bytes that are not UTF-8 are replaced. An apostrophe guards
 * text that a spreadsheet would take for a formula, or a reader for a missing value.
 */
void csv_write_field(const char *text, GString *out);

/* The text that a field was written from: it without its guard. */
const char *csv_unguard(const char *field);
