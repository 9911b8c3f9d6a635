/* A plan is the list of steps that every worker of a case runs. */
#pragma once

#include "model/step.h"

#include <glib.h>

typedef struct {
    GArray *steps;
    int ranks; /* 0 when that is not known yet */
    /* Per-process readings can miss managed memory, so with any, only the device's will do. */
    bool reads_device;
} Plan;

/* The steps `context` and `buffers`, which come first and are never charged to NCCL. */
#define PLAN_SETUP_STEPS 2

/* The leak verdict compares a loop's quarters. */
#define FEWEST_LEAK_CYCLES 8
/* In a cycle of bench_leak's `calls` patterns, whose rows leave the default out. */
#define DEFAULT_LEAK_CALLS 50

/* Indexed by Collective and by DataType, and NULL-terminated. */
extern const char *const collective_names[];
extern const char *const type_names[];

/* A plan that holds the set-up steps. */
Plan *plan_new(int ranks);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/*
 * Appends a step, and grows the set-up to fit it. A step with no name is named after its kind or
 * its collective. A kind that has ops has at least one, and each makes at least one call.
 */
void plan_add(Plan *plan, Step step);

/* Appends the step "NAME_large": the collective of `step` at a size that may pick another
 * algorithm. */
void plan_add_large(Plan *plan, Step step);

/* Appends the step that ends cycle `index` of a loop that is judged for leaks. */
void plan_end_cycle(Plan *plan, int index);

/* A step of one all-reduce. */
Step allreduce_step(int comm, int64_t bytes, int index);

/* A step that times all-reduces on the first communicator. */
Step bandwidth_step(int64_t bytes);

static inline const Step *plan_step(const Plan *plan, guint seq)
{
    return &g_array_index(plan->steps, Step, seq);
}

/* The kind that a `kind` column names. Older files have none, so there the step's name must do. */
StepKind step_kind_of(const char *word, const char *name, bool of_nvshmem);

/* "init" or "capture 7". */
char *step_title(const char *name, int index);
