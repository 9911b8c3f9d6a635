/* What steps and their operands are called in workloads, results and tables. */
#pragma once

#include "model/step.h"

/* Indexed by Collective, DataType and Reduction, and NULL-terminated. */
extern const char *const collective_names[];
extern const char *const type_names[];
extern const char *const reduction_names[];

/* The kind that a `kind` column names. Older files have none, so there the step's name must do. */
StepKind step_kind_of(const char *word, const char *name, bool of_nvshmem);

/* "init" or "capture 7". */
const char *step_title(const char *name, int index);
