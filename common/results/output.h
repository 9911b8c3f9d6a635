/* The CSV of a running sweep. It grows as FILE.partial, and replaces FILE only when it is whole. */
#pragma once

#include "base/error.h"

#define PARTIAL_SUFFIX ".partial"

typedef struct Output Output;

/*
 * Starts the file with its header. "-" is stdout, and that and devices are written directly. What
 * an interrupted run left in FILE.partial is moved aside; a run that is still writing it is an
 * error. `carried`, if not NULL, holds the rows of that which still count, and they take its place.
 */
Output *output_open(const char *path, const GString *carried, GError **error);

/* Takes all the rows of one or more repeats, and returns when they are on disk. */
bool output_append(Output *output, const GString *rows, GError **error);

/*
 * Ends the file with its closing row (see closing.h), and gives it its final name, unless a file
 * has that name and `may_replace` is false.
 */
bool output_finish(Output *output, bool may_replace, GError **error);

void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
