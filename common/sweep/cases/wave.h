/* --jobs: which cases may run at once, and on which seats. */
#pragma once

#include "base/quantity.h"
#include "model/plan.h"
#include "sweep/site/site.h"

/*
 * What a rank is reckoned to need besides its plan's own buffers: the context and NCCL's start. The
 * rest is what is being measured, so a case that runs out of memory in company is run again alone.
 */
#define ALLOWANCE_BYTES GIB

typedef struct {
    const Site *site;
    bool may_share;   /* a GPU between cases */
    bool is_closed;   /* it has a case that must run alone */
    int next;         /* the order of the first seat that is still free */
    GHashTable *gpus; /* per UUID, what the cases so far are reckoned to take of it */
} Wave;

Wave wave_new(const Site *site, bool may_share);
void wave_clear(Wave *wave);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wave, wave_clear)

/*
 * Finds seats for one more case, as like those that it would have alone as its rows can tell.
 * Returns the order of the first, or -1 when it must wait. An empty wave takes any case.
 */
int wave_admit(Wave *wave, const Plan *plan);

/* Whether a case that was admitted at `first` has a GPU that another has too. */
bool wave_has_company(const Wave *wave, int first, int ranks);

/* The least GPU memory that a rank is reckoned to need for the plan. */
int64_t wave_bytes_per_rank(const Plan *plan);
