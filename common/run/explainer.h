/* Turns what a case's workers traced into its explanation. */
#pragma once

#include "explain/explanation.h"
#include "results/results.h"
#include "run/executor.h"

/* `rows` are those of `attempt`, which is of one repeat. */
void explain_job(const Job *job, const CaseResult *rows, const Attempt *attempt, Explanations *all);
