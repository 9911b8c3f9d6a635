/* Turns the recording of a case's worker into its explanation. */
#pragma once

#include "measure/supervisor/attempt.h"
#include "measure/supervisor/case_run.h"
#include "profile/explain/explanation.h"
#include "results/results.h"

/* Adds it to `all`. `rows` are those of `attempt`, which is of one repeat. */
void explain_case_run(const CaseRun *case_run, const CaseResult *rows, const Attempt *attempt,
                      Explanations *all);
