/* The line of a job's Python that a stack stands for. */
#pragma once

#include "profile/recording/process.h"

/*
 * "accelerate/accelerator.py:2172 in prepare, from train.py:40 in main": the innermost frame
 * outside PyTorch and Python's own library, and the next that is the user's. Interned, or NULL for
 * no stack.
 */
const char *stack_line(const Process *process, int stack);

/* "/path/train.py:40 in main" for each frame, outermost first. The array owns them. */
GPtrArray *stack_frames(const Process *process, int stack);
