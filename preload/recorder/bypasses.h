/* Finds the functions of NCCL's that a library has bound past our hooks, as an old loader does. */
#pragma once

#include "binder.h"

typedef const Hook *HookFinder(const char *name);

/* It takes the lock. */
void bypasses_note(HookFinder *find_hook);
