/* Runs one plan in fresh workers, one per rank, in step with each other. */
#pragma once

#include "measure/supervisor/attempt.h"
#include "measure/supervisor/case_run.h"

/*
 * Collective over the run's team. Rank 0 gets the attempt, and the others an empty one. Whatever
 * the workers do, it returns, and they are gone by then.
 */
Attempt *executor_run(CaseRun *case_run);
