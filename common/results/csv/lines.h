/* A file's lines, one at a time and in UTF-8, so that any length takes little memory. */
#pragma once

#include "base/error.h"
#include "base/quantity.h"

#include <stdio.h>

#define MAX_FILE_BYTES (16 * GIB)
#define MAX_FILE_LINES 20000000
#define MAX_ROW_BYTES MIB

typedef struct {
    /* The current line, without its line end or a byte order mark. No NUL ends it. */
    const char *text;
    gsize length;
    guint number;  /* from 1 */
    bool is_ended; /* a line end follows it */
    bool is_last;

    FILE *file;
    int64_t bytes_read;
    GString *buffer;
    gsize next;          /* where the next line starts in `buffer` */
    const char *charset; /* NULL for UTF-8 */
    GString *unconverted;
} Lines;

/* Borrows the file. */
Lines lines_new(FILE *file);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/*
 * Moves to the next line, which may end in LF, CR LF or CR. Returns false at the end of the file,
 * and on an error, which it sets without the file's name or the line.
 */
bool lines_next(Lines *lines, GError **error);
