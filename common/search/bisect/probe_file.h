/* --results: a file that only ever gains rows. What it had stays in it byte for byte. */
#pragma once

#include "results/results.h"

typedef struct {
    char *path; /* NULL when there is no file, and the rows last only as long as we do */
    GString *text;
    Results *results; /* what the file had when it was opened */
} Record;

/* A file that does not exist yet is empty. */
Record *record_open(const char *path, GError **error);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Writes the rows of one label to a file of their own, if there are any. */
bool record_extract(const Record *record, const char *label, const char *path, GError **error);

/* Adds the cases of the result file at `path` that the file does not have by now. */
bool record_append(const Record *record, const char *path, GError **error);
