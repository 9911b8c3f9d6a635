/* Which owners keep growing in a recorded job. docs/recordings.md gives the method. */
#pragma once

#include "profile/recording/recording.h"

typedef struct {
    const Holder *holder;
    Owner owner;
    const Account *account; /* its name and communicator have most of the rise; or NULL */
    int64_t risen_bytes;    /* since the first quarter of its work */
    double bytes_per_s;
    double seconds_left; /* from its last work until its GPU is full, or NAN */
} Growth;

typedef struct {
    GArray *growths; /* by rank, and then by owner */
    guint unjudged;  /* ranks that have done too little work to tell */
    /* The largest that came in several steps, but too few or too long ago. Its holder may be NULL.
     */
    Growth late_rise;
} GrowthVerdict;

GrowthVerdict growth_verdict(const Recording *recording);
void growth_verdict_clear(GrowthVerdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GrowthVerdict, growth_verdict_clear)
