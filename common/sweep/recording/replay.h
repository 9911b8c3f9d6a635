/* A recorded job as a workload. docs/recordings.md says what is replayed, and how. */
#pragma once

#include "sweep/recording/recording.h"

/* The text of a matrix. It adds to `left_out` a sentence for each thing that that lacks. */
char *replay_write(const Recording *recording, GPtrArray *left_out, GError **error);
