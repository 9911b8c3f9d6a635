/* A profile, and the difference of two, in words. */
#pragma once

#include "profile/difference.h"

/* "initChannel < setupChannel: 6 allocations of 2 MiB (cuMemCreate)" */
const char *source_describe(const Source *source);

/* The cause's title, and for the stack its sizes. */
const char *change_describe(const CauseChange *change);

typedef struct {
    const char *heading; /* of the last column */
    int most_sources;    /* under each cause */
    const char *rest;    /* the words for those past that */
    bool has_pinned;     /* whether pinned host memory has a column */
} TreeStyle;

/* Whether any of its causes has a notable amount. Only such branches are written. */
bool branch_is_notable(const Branch *branch);

void profile_write(const Profile *profile, TreeStyle style, GString *out);

/* `changes` are from profile_difference(). */
void difference_write(const GArray *changes, TreeStyle style, GString *out);
