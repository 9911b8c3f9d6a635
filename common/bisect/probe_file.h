/* --results: a file that only ever gains rows. What it had stays in it byte for byte. */
#pragma once

#include "results/results.h"

typedef struct {
    char *path; /* NULL when there is no file, and the rows last only as long as we do */
    GString *text;
    Results *results; /* what the file had when it was opened */
} ProbeFile;

/* A file that does not exist yet is empty. */
ProbeFile *probe_file_open(const char *path, GError **error);
void probe_file_free(ProbeFile *probe_file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeFile, probe_file_free)

/* Writes the rows of one label to a file of their own, if there are any. */
bool probe_file_extract(const ProbeFile *probe_file, const char *label, const char *path,
                        GError **error);

/* Adds the cases of the result file at `path` that the file does not have by now. */
bool probe_file_append(const ProbeFile *probe_file, const char *path, GError **error);
