/* --resume: which rows of an earlier run stand, and which cases they spare. */
#pragma once

#include "results/results.h"

typedef struct {
    char *path;
    bool was_interrupted; /* so `path` is a partial file */
    char *text;
    gsize length;
    Results *results;
    GHashTable *spared, *redone; /* sets of CaseResult */
    StringSet *changes;          /* in their circumstances, for which cases are redone */
} Resume;

/* Reads OUTPUT.partial, or else OUTPUT. With neither, nothing is spared. */
Resume *resume_open(const char *output, GError **error);

/*
 * Sets `*spared` when the file has the case of `row` whole, with `repeats` repeats and nothing
 * failed or disturbed, and from the circumstances that it would have `now`. A case that was
 * measured with another build or GPU model is an error.
 */
bool resume_claim(Resume *resume, const Row *row, const Plan *plan, const Circumstances *now,
                  int repeats, bool *spared, GError **error);

/*
 * Appends to `csv` the rows of every case that will not be run again, those of other sweeps too.
 * Adds those of spared cases to `results`.
 */
void resume_carry_over(const Resume *resume, Results *results, GString *csv);
