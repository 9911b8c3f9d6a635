/* What is marked on a rank's time line, in the trace and on the page. */
#pragma once

#include "profile/recording/process.h"

typedef enum {
    MILESTONE_INIT,
    MILESTONE_CAPTURE,
    MILESTONE_FAILURE,
    MILESTONE_KINDS
} MilestoneKind;

extern const char *const milestone_titles[MILESTONE_KINDS];

typedef struct {
    MilestoneKind kind;
    int64_t time_us; /* since its process started */
    int stack;       /* or 0 */
} Milestone;

/* Of Milestone, by kind. A split is an init, and of failed allocations only the last is known. */
GArray *holder_milestones(const Holder *holder);
