/* Some settings, and how the cases went with them. */
#pragma once

#include "base/words.h"
#include "bisect/finding.h"
#include "launch/subject.h"
#include "tune/settings.h"

/* One case's figures, on its worst rank. Any may be UNKNOWN. */
typedef struct {
    int64_t gpu_bytes, host_bytes; /* the peaks; the host's is private and pinned together */
    int64_t init_bytes;            /* on the GPU after the first init */
    int64_t bus_bytes_per_s;       /* on the slowest rank */
} Figures;

typedef struct {
    Words *change;          /* on top of what the user has; a NULL value takes a setting away */
    const Setting *setting; /* the one that the change adds last; NULL when it is empty */
    GArray *figures;        /* of Figures, one per case */
    char *trouble;          /* what went wrong in some case, or NULL */
    bool cures;             /* its last case is as the better end of the finding to undo */
    bool is_timed;          /* as far as its cases can be */
} Trial;

/* An array of Trial. */
GPtrArray *trials_new(void);

/* Takes `change`. */
Trial *trials_add(GPtrArray *trials, Words *change, const Setting *setting);

static inline Figures *trial_figures(const Trial *trial, guint position)
{
    return &g_array_index(trial->figures, Figures, position);
}

/* Appends the figures of one more case. */
void trial_add_case(Trial *trial, const CaseResult *item);

/* Measures a new trial, for `cases`: CaseResults of the subject as it is. `undo` may be NULL. */
bool trial_measure(Trial *trial, const Subject *subject, const GPtrArray *cases,
                   const Finding *undo, GError **error);

/* Adds the bandwidth to a trial that was measured, once, for those cases that can be timed. */
bool trial_time(Trial *trial, const Subject *subject, const GPtrArray *cases, GError **error);

/* Real timings need a real fabric, and a GPU for each rank alone. */
bool case_can_be_timed(const CaseResult *item);
