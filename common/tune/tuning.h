/* Tries the settings singly, then the winners together. docs/tune.md gives the method. */
#pragma once

#include "base/text.h"
#include "tune/trial.h"

#define DEFAULT_MOST_SLOWDOWN 0.1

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
void tuning_free(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_free)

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
