/*
 * cuMemCreate() and its kin, which NCCL and PyTorch's expandable segments use. The memory lasts
 * until its handle is released and its last mapping is gone. What a peer made counts for the peer.
 */
#include "accounts.h"
#include "driver.h"
#include "environment.h"
#include "gpus.h"
#include "hooks.h"
#include "locks.h"
#include "map.h"
#include "suspects.h"
#include "threads.h"

#include <stdlib.h>

/* The driver may give a released handle's number to another, so mappings point to this. */
typedef struct {
    int64_t bytes;
    Account *account;
    int users;
} Memory;

typedef struct {
    uint64_t number;
    Memory *memory;
    int users;
} Handle;

typedef struct {
    uint64_t address, bytes;
    Memory *memory; /* NULL for one that is not ours */
} Mapping;

static Map handles, mappings;

/* Locked, as the next is. */
static void let_go(Memory *memory)
{
    if (memory && --memory->users == 0) {
        account_charge(memory->account, -memory->bytes, -1);
        free(memory);
    }
}

/* One that is there already keeps its memory: the driver counts how often it was opened. */
static void add_handle(uint64_t number, Memory *memory)
{
    Handle *handle = map_find(&handles, number);
    if (!handle && memory && (handle = map_add(&handles, number, sizeof *handle)))
        handle->memory = memory;
    if (!handle)
        return;
    handle->users++;
    handle->memory->users++;
}

/* Once a call has put its handle where its first argument points. */
static void add_memory(const Call *call, Account *account, int64_t bytes)
{
    Memory *memory = malloc(sizeof *memory);
    if (!memory)
        return;
    *memory = (Memory){bytes, account, 1};
    recorder_lock();
    account_charge(account, bytes, 1);
    add_handle(*(uint64_t *)call->args[0].pointer, memory);
    let_go(memory);
    recorder_unlock();
}

/* (&handle or &address, ...). NCCL lets go of its peers' buffers when they do. */
static Word import(const Call *call)
{
    Word result = call_real(call);
    int gpu = result.integer == ABI_CU_SUCCESS && !nccl_task.is_running ? gpu_current() : NO_GPU;
    if (gpu == NO_GPU || environment()->has_steps)
        return result;
    Account *account = caller_account(call, gpu, MEMORY_IMPORTED, 0);
    add_memory(call, account, 0);
    recorder_lock();
    suspect_import(gpu, account);
    recorder_unlock();
    return result;
}

/* (&handle, bytes, &properties, flags) */
static Word create(const Call *call)
{
    const MemoryProperties *properties = call->args[2].pointer;
    if (!properties)
        return call_real(call);
    bool is_on_gpu = properties->location.type == ABI_CU_LOCATION_DEVICE;
    int current = gpu_current();
    int gpu = is_on_gpu ? properties->location.id : current;
    int64_t bytes = (int64_t)call->args[1].number;
    Account *account = caller_account(call, gpu, is_on_gpu ? MEMORY_ON_GPU : MEMORY_PINNED, bytes);
    gpus_begin_change();
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS)
        add_memory(call, account, bytes);
    gpus_end_change();
    if (is_on_gpu)
        gpu_check_result(result, gpu, account, bytes);
    return result;
}

/* (address, bytes, offset, handle, flags) */
static Word map(const Call *call)
{
    Word result = call_real(call);
    if (result.integer != ABI_CU_SUCCESS)
        return result;
    recorder_lock();
    const Handle *handle = map_find(&handles, call->args[3].number);
    Mapping *mapping = map_add(&mappings, call->args[0].number, sizeof *mapping);
    if (mapping) {
        mapping->bytes = call->args[1].number;
        mapping->memory = handle ? handle->memory : NULL;
    }
    if (mapping && handle)
        handle->memory->users++;
    recorder_unlock();
    return result;
}

/* (&handle, address), which may be inside a mapping. */
static Word retain(const Call *call)
{
    Word result = call_real(call);
    recorder_lock();
    const Mapping *mapping = map_find(&mappings, call->args[1].number);
    if (result.integer == ABI_CU_SUCCESS)
        add_handle(*(uint64_t *)call->args[0].pointer, mapping ? mapping->memory : NULL);
    recorder_unlock();
    return result;
}

/* (address, bytes), which may span several mappings. */
static Word unmap(const Call *call)
{
    gpus_begin_change();
    Word result = call_real(call);
    recorder_lock();
    uint64_t address = call->args[0].number;
    uint64_t end = result.integer == ABI_CU_SUCCESS ? address + call->args[1].number : address;
    for (Mapping *mapping = NULL; address < end && (mapping = map_find(&mappings, address));) {
        address += mapping->bytes;
        let_go(mapping->memory);
        map_remove(&mappings, mapping);
    }
    recorder_unlock();
    gpus_end_change();
    return result;
}

/* (handle). It is forgotten first, as another thread may get that number at once. */
static Word release(const Call *call)
{
    gpus_begin_change();
    recorder_lock();
    Handle *handle = map_find(&handles, call->args[0].number);
    if (handle)
        let_go(handle->memory);
    if (handle && --handle->users == 0)
        map_remove(&handles, handle);
    recorder_unlock();
    Word result = call_real(call);
    gpus_end_change();
    return result;
}

const Hook vmm_hooks[] = {
    HOOK("cuMemCreate", create),
    HOOK("cuMemImportFromShareableHandle", import),
    HOOK("cuIpcOpenMemHandle", import),
    HOOK("cuIpcCloseMemHandle", release),
    HOOK("cuMemMap", map),
    HOOK("cuMemUnmap", unmap),
    HOOK("cuMemRelease", release),
    HOOK("cuMemRetainAllocationHandle", retain),
    {0},
};
