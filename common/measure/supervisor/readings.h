/*
 * Chooses the figure for each step from the two raw readings, and decides whether to trust it.
 *
 * NVML's per-process figure is trusted as it is. The device-wide one moves with anything else on
 * the GPU, so it needs a second opinion: NVML's figure, or the same step of another attempt.
 */
#pragma once

#include "measure/supervisor/attempt.h"
#include "model/plan.h"
#include "results/row.h"

#define MAX_ATTEMPTS 3

typedef struct {
    Reading reading;
    int64_t delta_bytes;
    bool confirmed;
} Figure;

/*
 * The figure for a step that was ok in the last of `attempts`. One that is not confirmed is the
 * best to be had if no further attempt is made.
 */
Figure readings_figure(const Plan *plan, const GPtrArray *attempts, guint rank, guint seq);

/* Whether the case should run once more. */
bool readings_need_another_attempt(const Plan *plan, const GPtrArray *attempts);
