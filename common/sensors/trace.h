/*
 * Finds which driver call moved this process's memory, and who made the call. It reads NVML's
 * figure on entry and on exit of each call that may, and lets only one of those run at a time.
 */
#pragma once

#include "sensors/ledger.h"
#include "sensors/nvml.h"
#include "sensors/problem.h"

/* Call this when the libraries are loaded, and before the context exists. */
bool trace_start(const Nvml *nvml, int cuda, Problem *problem);

/* Moves out some of what has been traced. False when nothing is left. */
bool trace_next(TracedCalls *calls);
