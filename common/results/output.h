/* The CSV of a running sweep. It grows as FILE.partial, and replaces FILE only when it is whole. */
#pragma once

#include "base/error.h"

#define PARTIAL_SUFFIX ".partial"

typedef struct Output Output;

/* Where the file grows: beside what `path` links to. */
char *output_partial_path(const char *path);

/*
 * Starts the file with its header, and the `carried` rows if there are any. "-" is stdout, and that
 * and devices are written directly. A partial file that another run is writing is an error. One
 * that is left over is moved aside, unless it is `resumed`: the file that the carried rows were
 * read from. It stays where it is until they are on disk.
 */
Output *output_open(const char *path, const char *resumed, const GString *carried, GError **error);

/* Takes all the rows of one or more repeats, and returns when they are on disk. */
bool output_append(Output *output, const GString *rows, GError **error);

/*
 * Ends the file with a row of its first case, and gives it its final name, unless a file
 * has that name and `may_replace` is false.
 */
bool output_finish(Output *output, bool may_replace, GError **error);

void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
