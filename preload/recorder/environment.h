/* What the environment said at the start. A job may change or clear it later, on any thread. */
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char folder[PATH_MAX]; /* "" if the process is not to be recorded */
    char preloads[PATH_MAX];
    bool has_steps; /* see RECORDER_STEPS */
    char nccl[PATH_MAX];
    char topology[PATH_MAX]; /* see RECORDER_TOPOLOGY */
    int ranks_of_one_node;   /* the launcher's, if they are all on this node; or 0 */
    unsigned long long stderr_identity;
} Environment;

const Environment *environment(void);

/* False once it is a file of the job's own, or a pipe that would raise SIGPIPE. */
bool stderr_is_usable(void);
