/* The NCCL builds under test: from an item of --nccl to a file, and from the file to a label. */
#pragma once

#include "library/release.h"

typedef struct {
    char *request; /* what to call it until it is identified */
    char *path;    /* for dlopen() */
    char *label;   /* the user's own, else NULL until libraries_label() */
    /* The rest is set by library_identify(). */
    Version version;
    char *build; /* "cuda12.3 466b18565ce0" */
} Library;

Library *library_new(const char *request, const char *path);
void library_free(Library *library);

/* Checks the syntax of an item of --nccl, without looking at any file. */
bool library_check_request(const char *request, GError **error);

/*
 * Appends the libraries that an item of --nccl stands for on this node. `cuda` may be ANY. Adds a
 * line to `warnings` when a range leaves out releases that exist but are not cached.
 */
bool library_locate(const char *request, int cuda, GPtrArray *libraries, GString *warnings,
                    GError **error);

/* Records what a worker found on loading the library: the file's real path and its version. */
bool library_identify(Library *library, const char *path, Version version, GError **error);

/* Drops identified libraries that were asked for twice, and gives each of the rest its own label.
 */
bool libraries_label(GPtrArray *libraries, GError **error);
