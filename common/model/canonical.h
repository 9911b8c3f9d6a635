/*
 * The canonical form of a plan, from which a workload's digest is taken. Stored files hold digests,
 * so what is written here never changes. A new operand is written only where it is not the default.
 */
#pragma once

#include "model/plan.h"

/* Appends the step's operands, each after a space. */
void step_write_canonical(const Step *step, GString *out);

/* Likewise for its ops, which follow those. */
void ops_write_canonical(const Op *ops, int count, GString *out);

/* The `workload` column. */
const char *plan_digest(const Plan *plan);
