/* Tells one build of a library from another. */
#pragma once

#include "base/error.h"

/*
 * "cuda12.3 466b18565ce0": the toolkit that built the library ("unknown" if it does not say), then
 * the start of its ELF build id or, where it has none, of the file's SHA-256.
 */
char *fingerprint_build(const char *path, GError **error);

/* Its build id, or else a hash of its segments, as the recorder writes it. NULL for neither. */
char *fingerprint_identity(const char *path);
