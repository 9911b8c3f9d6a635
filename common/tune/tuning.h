/* Tries the settings singly, then the winners together. docs/methods.md gives the method. */
#pragma once

#include "bisect/finding.h"
#include "launch/subject.h"
#include "tune/settings.h"

#define DEFAULT_MOST_SLOWDOWN 0.1

/* One case's figures, on its worst rank. Any may be UNKNOWN. */
typedef struct {
    int64_t gpu_bytes, host_bytes; /* the peaks; the host's is private and pinned together */
    int64_t init_bytes;            /* on the GPU after the first init */
    int64_t bus_bytes_per_s;       /* on the slowest rank */
} Figures;

/* Some settings, and how the cases went with them. */
typedef struct {
    Words *change;          /* on top of what the user has; a NULL value takes a setting away */
    const Setting *setting; /* the one that the change adds last; NULL when it is empty */
    GArray *figures;        /* of Figures, one per case */
    const char *trouble;    /* what went wrong in some case, or NULL */
    bool cures;             /* its last case is as the better end of the finding to undo */
    bool is_timed;          /* as far as its cases can be */
} Trial;

/* Takes `change`. */
Trial *trials_add(GPtrArray *trials, Words *change, const Setting *setting);

static inline Figures *trial_figures(const Trial *trial, guint position)
{
    return &g_array_index(trial->figures, Figures, position);
}

/* Appends the figures of one more case. */
void trial_add_case(Trial *trial, const CaseResult *item);

/* Real timings need a real fabric, and a GPU for each rank alone. */
bool case_can_be_timed(const CaseResult *item);

/* Why a trial is, or is not, one to advise. */
typedef enum {
    MERIT_FAILS,
    MERIT_COSTS, /* more GPU memory, in some case */
    MERIT_NONE,
    MERIT_TOO_SLOW,
    MERIT_UNTIMED, /* it saves, but is too drastic to advise blind */
    MERIT_SAVES,
} Merit;

typedef struct {
    double most_slowdown;
    const CaseKey *key;      /* of the only case to tune, or NULL */
    const Results *as_it_is; /* just measured here, one case at a time; or NULL */
    const Finding
        *undo; /* an amount of GPU memory, or NULL. A setting that undoes it is the last. */
} TuningAim;

typedef struct {
    TuningAim aim;
    Results *results;  /* as it is, if the aim had none */
    GPtrArray *cases;  /* the CaseResults of those that are tuned, as they are */
    GPtrArray *trials; /* the first changes nothing; then come single ones, then mixtures */
    GPtrArray *ladder; /* from the first trial to the advised one, each with one more setting */
    bool is_cured;     /* by the last trial */
} Tuning;

/* Refuses, before anything is fetched or measured, what cannot be tuned. */
bool tuning_check(const Subject *subject, GError **error);

/* The subject must have one library. */
Tuning *tuning_run(const Subject *subject, const Settings *settings, TuningAim aim, GError **error);

static inline const Trial *tuning_plain(const Tuning *tuning)
{
    return tuning->trials->pdata[0];
}

/* The plain one, when nothing is worth it. */
static inline const Trial *tuning_advised(const Tuning *tuning)
{
    return tuning->ladder->pdata[tuning->ladder->len - 1];
}

/* Against the cases as they are. */
Merit tuning_merit(const Tuning *tuning, const Trial *trial);

/* The share of its bandwidth that a case loses, or NAN. */
double tuning_slowdown(const Tuning *tuning, const Trial *trial, guint position);

/* Appends the tables and the advice. */
void tuning_write(const Tuning *tuning, GString *out);
