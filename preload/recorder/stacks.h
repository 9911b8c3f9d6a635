/* Python stacks by number. A stack is its innermost frame, and each frame names its caller. */
#pragma once

#include "call.h"

#define NO_STACK 0

/*
 * This thread's. One of NCCL's has that of the call which started it, and autograd's stands on that
 * of the backward pass. It takes the lock only for a stack that is new.
 */
int stack_current(void);

/* The hook on the start of a backward pass. */
Handler stack_lend_to_backward;
