/* Python stacks by number. A stack is its innermost frame, and each frame names its caller. */
#pragma once

#include "call.h"

#define NO_STACK 0

/*
 * This thread's. One with no frames works for another: NCCL's for the call that started it, and any
 * other for a backward pass that is running. It takes the lock only for a stack that is new.
 */
int stack_current(void);

/* The hook on the start of a backward pass. */
Handler stack_lend_to_backward;
