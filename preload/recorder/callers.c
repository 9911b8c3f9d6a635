/* Whose allocation this is. */
#include "accounts.h"

#include "comms.h"
#include "environment.h"
#include "locks.h"
#include "stacks.h"

Account *caller_account(const Call *call, int gpu, MemoryKind kind, int64_t bytes)
{
    Site site = site_of(call);
    AccountKey key = {.gpu = gpu, .owner = site.owner, .name = site.name, .site = &site};
    if (nccl_task.allocates_for_job) {
        key.owner = site.allocator ? OWNER_ALLOCATOR : OWNER_OTHER;
        key.name = site.allocator ? site.allocator : "ncclMemAlloc";
    } else if (nccl_task.comm != NO_COMM) {
        key.owner = OWNER_NCCL;
        key.name = "";
        site.stack = nccl_task.stack;
    }
    /* The line that opens a segment is seldom the one that holds it. */
    if (key.owner == OWNER_ALLOCATOR && kind == MEMORY_ON_GPU)
        site.stack = NO_STACK;
    /* An allocator's sizes are many, and would each open an account. */
    if (bytes > 0 && (owner_has_causes(key.owner) || environment()->has_steps))
        site.each_bytes = bytes;
    if (kind == MEMORY_PINNED && !*key.name)
        key.name = key.owner == OWNER_NCCL ? "NCCL" : "NVSHMEM";
    if (kind == MEMORY_IMPORTED)
        key = (AccountKey){.gpu = gpu, .owner = OWNER_IMPORTED, .name = "", .site = &site};
    else if (kind != MEMORY_ON_GPU)
        key.owner = kind == MEMORY_MANAGED ? OWNER_MANAGED : OWNER_PINNED;
    recorder_lock();
    key.comm = kind == MEMORY_ON_GPU ? comm_on_gpu(nccl_task.comm, gpu) : NO_COMM;
    Account *account = account_find(key);
    recorder_unlock();
    return account;
}
