/* A case's steps added up by name or by communicator, with a figure for each rank. */
#pragma once

#include "base/table.h"
#include "results/levels.h"

/* Some steps of a whole case. */
typedef struct {
    const Cell *first; /* rank 0's of the first of them */
    int steps, last_seq;
    int skipped;
    int64_t *by_rank; /* what those that ran added together; NULL if any figure is unknown */
} Tally;

typedef enum {
    TALLY_BY_STEP, /* its name and its communicator */
    TALLY_BY_COMM,
} TallyKey;

/* Tallies of the steps from `first` to `last`, in order of appearance, but for set-up steps. */
GArray *case_tally(const CaseResult *item, TallyKey key, Metric metric, int first, int last);

/* From a figure of that communicator, or with NULL of all, down to it without OTHER_ALGORITHMS. */
ByteRange case_range(const CaseResult *item, const char *comm, int rank, int64_t bytes);

/* The rank that holds most GPU memory at the case's peak; the lowest of several. */
int case_fullest_rank(const CaseResult *item);
