/* Recordings for tests, written as their records alone. */
#pragma once

#include "profile/recording/recording.h"
#include "replay/replay.h"
#include "sweep/cases/case.h"

/* The file of one process: a header, and a check before each line. */
GString *fixture_process_file(const char *records);

/* A line "process ..." starts each process. NULL if none of them used a GPU. */
Recording *fixture_recording(const char *records);

/* The plan of its replay, or NULL with the error set. */
Plan *fixture_replay(const Recording *recording, const ReplayRequest *request,
                     const Benchmark *const *benchmarks, GError **error);

/* The first records of a rank, whose account 1 is PyTorch's allocator. */
GString *fixture_job(int rank);

/* Gives that account a level after so many seconds, with a hundred launches in each. */
void fixture_add_level(GString *job, int seconds, int64_t mib);
