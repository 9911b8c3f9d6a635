/* Measures one repeat of a case: as many attempts as its readings need, then its rows. */
#pragma once

#include "results/results.h"
#include "run/executor.h"

/*
 * Collective over the job's team. On rank 0 it adds the rows to `results`, appends them to `csv`,
 * and returns a few words on how it went. The others get NULL.
 */
char *measure(const Job *job, int repeat, Results *results, GString *csv);

/* The columns that all rows of the job share. Its strings are the job's, or are put in `strings`.
 */
Row job_row(const Job *job, GStringChunk *strings);
