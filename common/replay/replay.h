/* A recorded job as a workload. docs/matrices.md says what is replayed, and how. */
#pragma once

#include "profile/recording/recording.h"

/* What a workload may have, beside the two steps that every plan starts with. */
#define REPLAY_MAX_STEPS 49998
#define REPLAY_MAX_ENTRIES 1000000

typedef struct {
    int ranks;           /* 0 for the job's own */
    const char *grow;    /* the communicator that makes up the difference, or NULL to choose */
    GString *layout;     /* if the ranks change, it gets a table of the groups before and after */
    GPtrArray *attempts; /* unless it is NULL, it gets the Recording of each workload */
} ReplayRequest;

/* The text of a matrix, with a workload for each distinct attempt: `job`, `job2` and so on. */
char *replay_write(const Recording *recording, const ReplayRequest *request, GError **error);

/* Whether a replay has all the work that takes memory despite this omission. False if unknown. */
bool omission_is_harmless(const char *sentence);
