/* Adds up what the parts of a case took, into what each of its ranks would. */
#pragma once

#include "measure/supervisor/case_run.h"
#include "sweep/cases/parts.h"

typedef struct PartSums PartSums;

typedef struct {
    const Part *part;
    int nodes; /* that it ran on */
    const Attempt *attempt;
    GArray *seqs; /* as part_plan() gave them */
} PartRun;

/* STATUS_OK if it gave figures. If not, `*why` says why, unless that is NULL. */
Status part_status(const Attempt *attempt, const char **why);

PartSums *part_sums_new(const CaseRun *whole);

/* First, an init and a destroy of one rank. What they leave, a process pays only once. */
void part_sums_start(PartSums *sums, const Attempt *attempt);

/* `half` is the same part on half as many nodes, if PAT's law is to extend it; or NULL. */
void part_sums_add(PartSums *sums, const PartRun *run, const Attempt *half, const char *title);

/* The case fails, or is skipped, at its first step. `sums` may be NULL. */
void part_sums_end(PartSums *sums, Status status, const char *why);

/* Frees the sums. */
Attempt *part_sums_finish(PartSums *sums);
