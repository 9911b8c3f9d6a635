/* The tables of hooks. Each is in the file of that name, or else with what it is about. */
#pragma once

#include "call.h"

extern const Hook libc_hooks[], context_hooks[], kernel_hooks[], memory_hooks[], vmm_hooks[],
    pool_hooks[], graph_hooks[], call_hooks[], comm_hooks[], torch_hooks[];

/* Of call_hooks and comm_hooks. The name has no suffix. */
const Hook *nccl_hook_named(const char *name);

/* bypasses.c. It takes the lock. */
typedef const Hook *HookFinder(const char *name);
void bypasses_note(HookFinder *find_hook);
