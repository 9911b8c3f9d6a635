/* The files that users name. One that is written keeps its links and its permissions. */
#pragma once

#include "base/error.h"

/*
 * The name to rename onto, as renaming onto a symbolic link would replace the link. It need not
 * exist yet. Links that go round in a circle give one of those links.
 */
char *file_behind_links(const char *path);

/* Whether two names lead to one file, or would once it exists. */
bool file_is_same(const char *one, const char *other);

/* Refuses a name under which no file of text could be made or replaced. */
bool file_check_replaceable(const char *path, GError **error);

/* Whether it exists and is no regular file, as a device or a pipe is. */
bool file_is_stream(const char *path);

/* A file is replaced whole or not at all. A device or a pipe is written to. */
bool file_write(const char *path, const char *text, size_t length, GError **error);

/* A file that people write, such as a matrix. One of over 1 MiB is refused. */
char *file_read(const char *path, size_t *length, GError **error);
