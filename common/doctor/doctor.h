/* The doctor's checks. They start whatever needs MPI or CUDA, and wait for it only so long. */
#pragma once

#include "launch/launch.h"

/*
 * Prints what it finds. `nccl` is an item of --nccl, or NULL for whichever loads. `timeout_s` is
 * for each program that it starts.
 */
ExitCode doctor_examine(const LaunchFlags *flags, const char *nccl, int timeout_s, GError **error);
