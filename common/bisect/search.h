/* Binary search over an ordered list, some of whose entries cannot be judged. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum { SIDE_OLD, SIDE_NEW, SIDE_UNUSABLE } Side;

typedef struct {
    /* Is called at most once per position. An error ends the search. */
    bool (*probe)(int position, Side *side, void *data, GError **error);
    /* Whether a probe there would need no measuring. Those come first. */
    bool (*is_free)(int position, void *data);
    void *data;
} Prober;

/* `last_old` is like the old end and `first_new` like the new one. */
typedef struct {
    int last_old, first_new;
} Range;

/* Narrows the range until all that is left inside it is unusable, or as far as it got. */
bool search_narrow(Range *range, const Prober *prober, GError **error);

/* The end that a figure is nearer to; the old one, halfway. */
Side search_side(int64_t figure, int64_t at_old, int64_t at_new);
