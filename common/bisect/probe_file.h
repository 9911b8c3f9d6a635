/* --results: a file that only ever gains rows. What it had stays in it byte for byte. */
#pragma once

#include "results/results.h"

/* A file that does not exist yet is empty. In both, `path` is NULL when no rows are kept. */
Results *probe_file_read(const char *path, GError **error);

/* Adds the cases of the result file `probe` that the file does not have by now. */
bool probe_file_append(const char *path, const char *probe, GError **error);
