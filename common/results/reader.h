/* Reads a result file. */
#pragma once

#include "results/results.h"

#include <stdio.h>

/* The sealed results of a file, or of stdin for "-". An error names the file, line and cause. */
Results *results_read(const char *path, GError **error);

/* The same for an open file, which `source` names. */
Results *results_read_file(FILE *file, const char *source, GError **error);

/* Gives each row to `visit`, which may refuse it with an error that does not name the line. */
typedef bool RowVisitor(const Row *row, guint line, void *data, GError **error);
bool rows_read(FILE *file, const char *source, RowVisitor *visit, void *data, GError **error);
