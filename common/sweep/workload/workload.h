/* A user's own list of steps, from a matrix file to a plan. docs/matrices.md describes them. */
#pragma once

#include "base/document.h"
#include "model/plan.h"

#define MAX_WORKLOAD_STEPS 50000
#define MAX_STEP_ENTRIES 10000       /* of one group or capture */
#define MAX_WORKLOAD_ENTRIES 1000000 /* of them all */

/*
 * Appends the plan of `steps`, with "$name" standing for a value of `params`. Refuses a plan that
 * would use a dead handle or could hang, and names the line.
 */
bool workload_compile(const Value *steps, Words *params, Plan *plan, GError **error);

/* If so, its cases are labelled by NVSHMEM, as those of bench_nvshmem are. */
bool workload_uses_nvshmem(const Value *steps);
