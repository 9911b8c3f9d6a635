/* A recording's verdict in words. */
#pragma once

#include "profile/growth.h"

/* "rank 0 keeps more and more tensors: 24 of 64 MiB, 1,536 MiB in all, made at train.py:23" */
const char *growth_describe(const Growth *growth);

/*
 * Adds a sentence for each finding, for all ranks that have it, to an array that owns them. Those
 * that are too many for a screen are counted. With `has_stacks`, a sentence's stack follows it.
 */
void verdict_say_findings(const GrowthVerdict *verdict, bool has_stacks, GPtrArray *lines);

/* Adds the frames of a stack, indented. */
void say_stack(const Process *process, int stack, GPtrArray *lines);

/* "anks 0-2", for sorted ints. The first letter is the caller's. */
const char *say_ranks(const GArray *ranks);

const char *say_mib(double bytes);
const char *say_time(double seconds);
