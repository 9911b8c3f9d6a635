/* The builds under test: from an item of --nccl or --nvshmem to a file, and on to a label. */
#pragma once

#include "model/cache.h"

/* An item that no user types: the system's NCCL, which NVSHMEM uses if there is one. */
#define SYSTEM_IF_ANY "system, if any"

/* Its strings are interned. */
typedef struct {
    const Product *product;
    const char *asked; /* the item that it came from */
    const char *name;  /* what to call it until it is identified */
    const char *path;  /* for dlopen() */
    const char *label; /* the user's own, else NULL until libraries_label() */
    /* The rest is set by library_identify(). */
    Version version;
    const char *build; /* "cuda12.3 466b18565ce0" */
} Library;

/* To an owning array. */
Library *libraries_add(GPtrArray *libraries, const Product *product, const char *asked,
                       const char *name, const char *path);

/* Checks the syntax of an item, without looking at any file. */
bool library_check_request(const char *request, GError **error);

/* The same, and that it stands for one library. */
bool library_check_single(const char *request, GError **error);

/* The item's label, or NULL. */
const char *library_request_label(const char *request);

/* The item without its label. */
const char *library_request_target(const char *request);

/* The item, with a relative path in it taken to start at `folder`. */
char *library_request_from(const char *request, const char *folder);

/*
 * Appends the libraries that an item stands for on this node. The wheels' flavour may be ANY. Adds
 * a line to `warnings`, unless NULL, when a range leaves out releases that exist but are not
 * cached.
 */
bool library_locate(const char *request, Wheels wheels, GPtrArray *libraries, GString *warnings,
                    GError **error);

/* The active Python environment, if it has an NCCL and these have another, or the system's. */
const char *libraries_missing_pythons(const GPtrArray *libraries, bool only_for_system);

/* Records what a worker found on loading the library: the file's real path and its version. */
bool library_identify(Library *library, const char *path, Version version, GError **error);

/* Gives each identified library a label, which only the same build of it shares. */
bool libraries_label(GPtrArray *libraries, GError **error);

/* download.c fills the cache through pip, which knows a site's mirror, proxy and certificates. */

/* The releases that the package index offers, oldest first. The cache remembers them. */
GArray *download_list(Wheels wheels, GError **error);

/*
 * Puts the releases that a query names in the cache, with pip's progress on stderr, and appends
 * their libraries' paths, a line each. The wheels' flavour may be ANY. An interrupted download
 * leaves no release behind, and a second one at the same time waits.
 */
bool download_query(const char *text, Wheels wheels, GString *paths, GError **error);

/* The same for an item of --nccl. A release that is cached in a flavour that will do needs no
 * network, and a path needs none. */
bool request_fetch(const char *request, Wheels wheels, GError **error);
