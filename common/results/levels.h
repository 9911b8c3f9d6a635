/*
 * Figures of a whole case, reduced over its repeats. Ranks are sorted by value before the median is
 * taken, because NCCL may give a role, and its memory, to another rank each time.
 */
#pragma once

#include "model/release.h"
#include "results/results.h"

/* As a `from`: the end of the set-up steps. */
#define AFTER_SETUP (-1)

static inline StepKind case_step_kind(const CaseResult *item, int seq)
{
    return case_cell(item, 0, seq, 0)->kind;
}

/* The seq of a step, or -1. */
int case_find_step(const CaseResult *item, const char *step, int index);

/* The last step before `seq` that was not skipped, or AFTER_SETUP. */
int case_step_before(const CaseResult *item, int seq);

/* The first row of a step that is not ok, or NULL. */
const Cell *case_step_trouble(const CaseResult *item, int seq);

/* The row that says why the case failed, else its first skipped one, else NULL. For any case. */
const Cell *case_trouble(const CaseResult *item);

/* Whether the case ran to its end, but some step of it was skipped. */
bool case_is_skipped(const CaseResult *item);

/*
 * The first row of a whole case that was skipped for another reason than that its release cannot do
 * it, or that it needs a step which the release cannot do. NULL if there is none.
 */
const Cell *case_avoidable_skip(const CaseResult *item);

/*
 * Fills `sorted`, one per rank and smallest first, with how much a metric grew between the ends of
 * two steps. Returns false when any rank's figure is unknown.
 */
bool case_growth(const CaseResult *item, Metric metric, int from, int to, int64_t *sorted);

/* The same in order of rank, for naming ranks. */
bool case_growth_by_rank(const CaseResult *item, Metric metric, int from, int to, int64_t *by_rank);

/* The largest of case_growth(), or UNKNOWN. */
int64_t case_worst_growth(const CaseResult *item, Metric metric, int from, int to);

/* Whether it is whole, and no reading was disturbed. */
bool case_is_trusted(const CaseResult *item);

/* Whether any step past the set-up ran, even if only to fail. */
bool case_has_started(const CaseResult *item);

/* Whether any row is of a step with this name or kind, even in a case that is not whole. */
bool case_has_step(const CaseResult *item, const char *step);

/* Whether its steps are as many as the plan's, and of its kinds. A digest has only their names. */
bool case_fits_plan(const CaseResult *item, const Plan *plan);

/* "NCCL" or "NVSHMEM" */
const char *case_library_title(const CaseResult *item);

/* Whether any row past the set-up has this kind of reading. */
bool case_has_reading(const CaseResult *item, Reading reading);

/* How many HCAs carried a connection on a node, in a case that is whole. */
typedef struct {
    int fewest, most;
} HcaCounts;

HcaCounts case_hcas_used(const CaseResult *item);

/* That of the library under test: the label's, else NCCL's, else all zeros. */
Version case_version(const CaseResult *item);

/* The median, of at least one value. Sorts `values`. */
int64_t median(int64_t *values, int count);

/* Adds what every answer about the case must say of its fabric and its replay, if anything. */
void case_collect_caveats(const CaseKey *key, const Facts *facts, StringSet *caveats);

/* Adds those that it used, as "NET/IB (emulated)" on a modelled fabric. */
void case_collect_transports(const CaseResult *item, StringSet *transports);

/* Adds the names of its kinds of reading. */
void case_collect_readings(const CaseResult *item, StringSet *readings);

/* The caveats of all these CaseResults. */
StringSet *cases_caveats(const GPtrArray *cases);

/* The values that a fact has in any of them, with `separator` between. */
const char *cases_join_fact(const GPtrArray *cases, Fact fact, const char *separator);

/* Its label, and its version if that does not show it: "torch (2.28.9)". */
const char *case_library_name(const CaseResult *item);
