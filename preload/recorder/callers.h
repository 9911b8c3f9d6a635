/* Whose allocation this is. */
#pragma once

#include "accounts.h"

typedef enum { MEMORY_ON_GPU, MEMORY_MANAGED, MEMORY_PINNED, MEMORY_IMPORTED } MemoryKind;

/* The account for the call that this thread is making, of `bytes` or 0. It takes the lock. */
Account *caller_account(const Call *call, int gpu, MemoryKind kind, int64_t bytes);
