/* Measures one repeat of a case: as many attempts as its readings need, then its rows. */
#pragma once

#include "measure/supervisor/executor.h"
#include "profile/explain/explanation.h"
#include "results/results.h"

/* Whether figures that were taken beside other cases stand. Later ones outrank earlier ones. */
typedef enum {
    COMPANY_HARMLESS,
    COMPANY_SUSPECTED, /* the case failed, which the others may have caused */
    COMPANY_BLINDING,  /* there are no per-process readings to tell it from the others */
} Company;

typedef struct {
    GString *csv;
    char *remark; /* a few words on how it went */
    Company company;
} Measurement;

void measurement_clear(Measurement *measurement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurement, measurement_clear)

/* Collective over the run's team, whose rank 0 alone gets a `remark` and rows, and explains them.
 */
Measurement measure(CaseRun *case_run, int repeat, Explanations *explanations);
