/* What the environment said at the start. A job may change or clear it later, on any thread. */
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char folder[PATH_MAX]; /* "" if the process is not to be recorded */
    char preloads[PATH_MAX];
    bool has_steps; /* see RECORDER_STEPS */
    char nccl[PATH_MAX];
} Environment;

const Environment *environment(void);
