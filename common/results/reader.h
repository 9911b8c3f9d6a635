/* Reads a result file. */
#pragma once

#include "results/results.h"

#include <stdio.h>

/* The sealed results of a file, or of stdin for "-". An error names the file, line and cause. */
Results *results_read(const char *path, GError **error);

/* The same for an open file, which `source` names. */
Results *results_read_file(FILE *file, const char *source, GError **error);
