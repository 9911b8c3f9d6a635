/* What keeps growing in a recorded job, and what only rose. docs/methods.md gives the method. */
#pragma once

#include "profile/recording/recording.h"
#include "profile/tracks.h"

typedef enum { GROWTH_GOES_ON, GROWTH_OF_CACHE, GROWTH_ROSE, GROWTH_KINDS } GrowthKind;

typedef struct {
    GrowthKind kind;
    const Holder *holder;
    Share owner;      /* with what this held at the top of its rise */
    const char *line; /* that has all or most of it, or NULL */
    int stack;
    guint top;           /* the moment */
    int64_t risen_bytes; /* since the first quarter of its work */
    int64_t count;       /* of the allocations or communicators that it held; 0 for a level */
    int64_t each_bytes;  /* for one of those on average, or for one step of a level, or 0 */
    bool are_comms, are_unused;
    bool is_warm_up;     /* it rose little after a third of the work */
    bool is_side_effect; /* of communicators that grow from the same line */
    double bytes_per_s;
    double seconds_left; /* from its last work until its GPU is full, or NAN */
} Growth;

typedef struct {
    GArray *found[GROWTH_KINDS]; /* of Growth: the largest rise first, side effects last */
    guint unjudged;              /* ranks that have done too little work to tell */
} GrowthVerdict;

/* `ignored` has the bit 1 << owner for each that is to be left out. */
GrowthVerdict growth_verdict(const Recording *recording, unsigned ignored);
void growth_verdict_clear(GrowthVerdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GrowthVerdict, growth_verdict_clear)

static inline bool verdict_is_growth(const GrowthVerdict *verdict)
{
    return verdict->found[GROWTH_GOES_ON]->len > 0;
}
