/* NCCL release numbers, and the ways to ask for some of them. */
#pragma once

#include "base/error.h"

#define ANY (-1)

/* A published version. `post` is the N of a re-packaged wheel's ".postN", else 0. */
typedef struct {
    int major, minor, patch, post;
} Version;

/* Reads "2.19.3" or "2.26.2.post1". */
bool version_parse(const char *text, Version *version);
const char *version_format(Version version);
int version_compare(Version a, Version b);
bool version_at_least(Version version, int major, int minor, int patch);

/* From the number that ncclGetVersion() gives. */
Version version_from_code(int code);

/* Sorts an array of Version, oldest first. */
void versions_sort(GArray *versions);
bool versions_contain(const GArray *versions, Version version);

/* Such an array of the words that are versions, in a text that may be NULL. */
GArray *versions_parse(const char *text);

/* The CUDA major versions that NVIDIA builds wheels for, in the order that we prefer them. */
#define CUDA_FLAVOURS 3
extern const int cuda_flavours[CUDA_FLAVOURS];

bool cuda_flavour_parse(const char *text, int *cuda, GError **error);

/* "2.19.3", "2.19" (its newest patch), "latest", "2.18..2.22" or "2.28..", then perhaps "+cu13". */
typedef struct {
    Version low, high; /* inclusive; a field that was left out is ANY */
    bool is_range;
    int cuda; /* ANY unless the text names one */
} ReleaseQuery;

/* Whether `text` is meant as a query, valid or not, rather than as a path. */
bool release_query_like(const char *text);
bool release_query_parse(const char *text, ReleaseQuery *query, GError **error);

/* True when the query names one version in full, so that no listing is needed. */
bool release_query_is_exact(const ReleaseQuery *query);

/* Whether a version is between its bounds. */
bool release_query_holds(const ReleaseQuery *query, Version version);

/* The versions of sorted `available` that the query selects, oldest first. */
GArray *release_query_select(const ReleaseQuery *query, const GArray *available);
