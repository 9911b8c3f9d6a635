/* --jobs: which cases may run at once, and on which seats. */
#pragma once

#include "model/plan.h"
#include "sweep/site/site.h"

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
