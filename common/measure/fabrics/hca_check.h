/* Keeps a case that is about HCAs from passing when NCCL quietly did without them. */
#pragma once

#include "measure/supervisor/executor.h"

/* If so, makes the attempt fail at its first step that communicates, and says why. */
void hca_check(const CaseRun *case_run, Attempt *attempt);
