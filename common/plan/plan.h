/* A plan is the list of steps that every worker of a case runs. */
#pragma once

#include "plan/step.h"

#include <glib.h>

/* An array of Step. */
typedef GArray Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, g_array_unref)

/* The steps `context` and `buffers`, which come first and are never charged to NCCL. */
#define PLAN_SETUP_STEPS 2

/* Indexed by Collective, and NULL-terminated. */
extern const char *const collective_names[];

/* A plan that holds the set-up steps. */
Plan *plan_new(void);

/*
 * Appends a step, and grows the set-up to fit it. A step with no name is named after its kind or
 * its collective, and one with no count of calls makes one.
 */
void plan_add(Plan *plan, Step step);

/* Appends the step "NAME_large": the collective of `step` at a size that may pick another
 * algorithm. */
void plan_add_large(Plan *plan, Step step);

static inline const Step *plan_step(const Plan *plan, guint seq)
{
    return &g_array_index(plan, Step, seq);
}

/* "init" or "capture 7". */
char *step_title(const char *name, int index);

/* One line per step, for --dry-run. */
void plan_write(const Plan *plan, GString *out);
