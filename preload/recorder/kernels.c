/*
 * Calls that can load a kernel's code or reserve its stack. Only the first for each kernel can, so
 * the others cost a look into a table, with no lock.
 */
#include "gpus.h"
#include "graphs.h"
#include "hooks.h"
#include "locks.h"
#include "map.h"
#include "threads.h"

static atomic_uint_least64_t known[LEVELLED_SLOTS];

/* Whether this function of the driver's gets this kernel for the first time on this GPU. */
static bool is_first(const Call *call, int kernel_at)
{
    uint64_t key = call->args[kernel_at].number + gpu_current_of_several();
    key = hash_mix((uintptr_t)call->real << 20, key) | 1;
    for (size_t level = FIRST_LEVEL; level < LEVELLED_SLOTS; level *= 2) {
        atomic_uint_least64_t *slot = &known[place_in_level(key, level)];
        uint64_t there = atomic_load_explicit(slot, memory_order_relaxed);
        if (!there && atomic_compare_exchange_strong(slot, &there, key))
            return true;
        if (there == key)
            return false;
    }
    return false;
}

static Word load(const Call *call)
{
    return measure_call(call, OWNER_CODE);
}

static Word launch(const Call *call, int kernel_at)
{
    bool is_captured = gpus_captures;
    if (is_captured && !nccl_task.is_running) {
        int gpu = gpu_current();
        recorder_lock();
        capture_add(gpu, RECORDING_COMPUTE);
        recorder_unlock();
    }
    if (is_first(call, kernel_at))
        return load(call);
    if (!is_captured)
        atomic_fetch_add_explicit(&recorder_work, 1, memory_order_relaxed);
    return call_real(call);
}

/* Each is named for the argument that is the kernel. */

static Word launch_first(const Call *call)
{
    return launch(call, 0);
}

static Word launch_second(const Call *call)
{
    return launch(call, 1);
}

static Word use_first(const Call *call)
{
    return is_first(call, 0) ? load(call) : call_real(call);
}

static Word use_second(const Call *call)
{
    return is_first(call, 1) ? load(call) : call_real(call);
}

static Word use_third(const Call *call)
{
    return is_first(call, 2) ? load(call) : call_real(call);
}

const Hook kernel_hooks[] = {
    HOOK("cuLaunchKernel", launch_first),
    HOOK("cuLaunchCooperativeKernel", launch_first),
    HOOK("cuLaunchKernelEx", launch_second),
    HOOK("cuFuncLoad", use_first),
    HOOK("cuFuncSetAttribute", use_first),
    HOOK("cuKernelGetFunction", use_second),
    HOOK("cuLibraryGetModule", use_second),
    HOOK("cuOccupancyMaxActive*", use_second),
    HOOK("cuFuncGetAttribute", use_third),
    HOOK("cuKernelGetAttribute", use_third),
    HOOK("cuKernelSetAttribute", use_third),
    HOOK("cuLibraryGetGlobal", use_third),
    HOOK("cuModuleGetGlobal", use_third),
    HOOK("cuModuleGetFunction", load),
    HOOK("cuModuleLoad*", load),
    HOOK("cuModuleUnload", load),
    HOOK("cuCtxSetLimit", load),
    {0},
};
