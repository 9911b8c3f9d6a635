/* A recorded job as a workload. docs/recordings.md says what is replayed, and how. */
#pragma once

#include "profile/recording/recording.h"

/* What a workload may have, beside the two steps that every plan starts with. */
#define REPLAY_MAX_STEPS 49998
#define REPLAY_MAX_ENTRIES 1000000

/* The text of a matrix, with a workload for each distinct attempt: `job`, `job2` and so on. */
char *replay_write(const Recording *recording, GError **error);

/* Whether a replay has all the work that takes memory despite this omission. False if unknown. */
bool omission_is_harmless(const char *sentence);
