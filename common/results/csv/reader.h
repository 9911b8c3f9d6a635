/* Reads a result file, as it was written or as a spreadsheet saved it: see docs/formats.md. */
#pragma once

#include "results/results.h"

/* The sealed results of a file, or of stdin for "-". An error names the file, line and cause. */
Results *results_read(const char *path, GError **error);

/* Reads two files at once. If both have an error, it sets the first's. Free both in any case. */
bool results_read_pair(char *const paths[2], Results **first, Results **second, GError **error);

/* As results_read(), for a file that is in memory, which `source` names. */
Results *results_read_text(const char *text, gsize length, const char *source, GError **error);

/* Gives each row of such a file to `visit`, whose error does not name the line. */
typedef bool RowVisitor(const Row *row, guint line, void *data, GError **error);
bool rows_read_text(const char *text, gsize length, const char *source, RowVisitor *visit,
                    void *data, GError **error);
