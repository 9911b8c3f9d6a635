/* Turns what a case's workers traced into its explanation. */
#pragma once

#include "measure/supervisor/executor.h"
#include "results/explanation.h"
#include "results/results.h"

/* `rows` are those of `attempt`, which is of one repeat. */
void explain_case_run(const CaseRun *case_run, const CaseResult *rows, const Attempt *attempt,
                      Explanations *all);
