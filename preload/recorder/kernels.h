/*
 * Calls that can load a kernel's code or reserve its stack. Only the first for each kernel can, so
 * the others cost a look into a table, with no lock.
 */
#pragma once

#include "call.h"

typedef struct {
    uint8_t position; /* which argument is the kernel, from 1 to 3. It is 0 if none is */
    bool is_launch;
} KernelUse;

/* The name is that of a function of the driver's, with no suffix. */
KernelUse kernel_use_of(const char *name);

/* Counts a launch of a known kernel. False for a call that must go to use_kernel(). */
bool kernel_may_pass(Function real, KernelUse use, Word kernel);

Handler use_kernel;
