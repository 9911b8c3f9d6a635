/* Measures one repeat of a case: as many attempts as its readings need, then its rows. */
#pragma once

#include "measure/supervisor/executor.h"
#include "profile/explain/explanation.h"

/*
 * Collective over the run's team. Rank 0 appends the rows to `csv`, explains them, sets the run's
 * `company`, and returns a few words on how it went. The others return NULL.
 */
char *measure(CaseRun *case_run, GString *csv, Explanations *explanations);
