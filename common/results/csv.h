/* RFC 4180 records, read one at a time so that a file of any length takes little memory. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* A bare line feed: results live in git, and a rank's terminal turns CR LF into CR CR LF. */
#define CSV_NEWLINE "\n"

#define CSV_MAX_RECORD_BYTES (1 << 20)

typedef struct {
    FILE *file;
    GString *text;     /* the fields of the current record, each ended by a NUL */
    GPtrArray *fields; /* pointers into `text` */
    guint line;        /* where the current record starts */
    guint next_line;
} CsvReader;

/* The reader borrows the file. */
CsvReader csv_reader_new(FILE *file);
void csv_reader_clear(CsvReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvReader, csv_reader_clear)

/*
 * Reads the next record that has anything in it. Lines may end in LF, CR LF or CR. Returns false at
 * the end of the file, and on an error, which it sets without the file's name or the line.
 */
bool csv_next(CsvReader *reader, GError **error);

/* Appends a field, quoted if need be. Bytes that are not UTF-8 are replaced. */
void csv_write_field(const char *text, GString *out);
