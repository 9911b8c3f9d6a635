/* A result file's header: how to find it among other lines, and how to read the rows below it. */
#pragma once

#include "results/csv/csv.h"
#include "results/row.h"

typedef struct {
    GPtrArray *columns; /* the Column of each field, or NULL for one that we do not know */
    char delimiter;     /* 0 until a header is read */
    char decimal_mark;  /* 0 until a number shows it */
    Row blank;
    guint fewest_fields; /* of the rows so far */
} Header;

typedef enum {
    LINE_BLANK,
    LINE_TITLE, /* too little to be a row */
    LINE_HEADER,
    LINE_ROW,
} LineKind;

/* What the current line looks like. For a header, it sets `*delimiter` and fills `fields`. */
LineKind line_kind(Lines *lines, CsvFields *fields, char *delimiter);

/* No error here names the file or the line. */
bool header_read(Header *header, const CsvFields *fields, char delimiter, GError **error);

/* The row borrows from the fields, whose last line is the current one. */
bool header_read_row(Header *header, const CsvFields *fields, const Lines *lines, Row *row,
                     GError **error);
