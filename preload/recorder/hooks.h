/* The tables of hooks. Each is in the file of that name, or else with what it is about. */
#pragma once

#include "call.h"

extern const Hook libc_hooks[], context_hooks[], module_hooks[], memory_hooks[], vmm_hooks[],
    pool_hooks[], graph_hooks[], call_hooks[], comm_hooks[], torch_hooks[];

/* Of call_hooks and comm_hooks. The name has no suffix. */
const Hook *nccl_hook_named(const char *name);

/* memory.c. Those of a context, or with NULL all on that GPU. It takes the lock. */
void allocations_forget(int gpu, const void *context);

/* bypasses.c. It takes the lock. */
typedef const Hook *HookFinder(const char *name);
void bypasses_note(HookFinder *find_hook);

/* nccl_swap.c. For each library as it is loaded. */
void swap_check_imports(const struct link_map *library);
