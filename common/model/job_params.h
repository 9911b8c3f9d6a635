/*
 * The parameters that make a benchmark's work like a job's. Their defaults are spelled out in a
 * key, as a key that lacks them stands for the lighter work: the "old defaults" of stored results.
 */
#pragma once

#include "model/key.h"
#include "model/param.h"

extern const char *const compute_choices[];
extern const char *const traffic_choices[];

/* The fields of each Param. */
#define COMPUTE_PARAM                                                                              \
    .name = "compute", .kind = PARAM_CHOICE, .choices = compute_choices, .fallback = "on",         \
    .implied = "off", .help = "Whether a kernel comes before each captured call, as in a model"
#define TRAFFIC_PARAM                                                                              \
    .name = "traffic", .kind = PARAM_CHOICE, .choices = traffic_choices, .fallback = "mixed",      \
    .implied = "single",                                                                           \
    .help = "One all-reduce on each communicator, or a job's mix of collectives and sizes"

/* Both, and an empty entry. */
extern const Param job_params[];

/*
 * Makes a benchmark's key that of the same case with the old default, and returns that parameter.
 * NULL when the key has neither default. The new `params` are interned.
 */
const Param *job_params_revert(CaseKey *key);

/* Gives `settings` the old default of each of them that it lacks and `others` has. */
void job_params_spell_out(Words *settings, Words *others);
