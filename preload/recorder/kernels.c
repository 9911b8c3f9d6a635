#include "kernels.h"

#include "gpus.h"
#include "graphs.h"
#include "hooks.h"
#include "locks.h"
#include "map.h"
#include "threads.h"

#include <fnmatch.h>

KernelUse kernel_use_of(const char *name)
{
    static const struct {
        const char *pattern;
        KernelUse use;
    } functions[] = {
        {"cuLaunchKernel", {1, true}},      {"cuLaunchCooperativeKernel", {1, true}},
        {"cuLaunchKernelEx", {2, true}},    {"cuFuncLoad", {1, false}},
        {"cuFuncSetAttribute", {1, false}}, {"cuKernelGetFunction", {2, false}},
        {"cuLibraryGetModule", {2, false}}, {"cuOccupancyMaxActive*", {2, false}},
        {"cuFuncGetAttribute", {3, false}}, {"cuKernel[GS]etAttribute", {3, false}},
        {"cuLibraryGetGlobal", {3, false}}, {"cuModuleGetGlobal", {3, false}},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (fnmatch(functions[i].pattern, name, 0) == 0)
            return functions[i].use;
    }
    return (KernelUse){0};
}

/* Whether this function has had this kernel on this GPU. With no room left, all count as known. */
static inline bool is_known(Function real, Word kernel, bool learns)
{
    static atomic_uint_least64_t known[LEVELLED_SLOTS];
    uint64_t key = hash_mix((uintptr_t)real << 20, kernel.number + gpu_current_of_several()) | 1;
    atomic_uint_least64_t *slot = levelled_find(known, key, UINT64_MAX);
    uint64_t there = *slot;
    if (!there && learns)
        *slot = key;
    return there == key || (there && slot >= known + LEVELLED_SLOTS / 2);
}

bool kernel_may_pass(Function real, KernelUse use, Word kernel)
{
    if ((use.is_launch && gpus_captures) || !is_known(real, kernel, false))
        return false;
    if (use.is_launch)
        atomic_fetch_add_explicit(&recorder_work, 1, memory_order_relaxed);
    return true;
}

static Word load(const Call *call)
{
    return measure_call(call, OWNER_CODE);
}

Word use_kernel(const Call *call)
{
    KernelUse use = kernel_use_of(call->name);
    if (use.is_launch && gpus_captures && !nccl_task.is_running) {
        int gpu = gpu_current();
        recorder_lock();
        capture_add(gpu, RECORDING_COMPUTE);
        recorder_unlock();
    }
    return is_known(call->real, call->args[use.position - 1], true) ? call_real(call) : load(call);
}

const Hook module_hooks[] = {
    HOOK("cuModuleGetFunction", load),
    HOOK("cuModuleLoad*", load),
    HOOK("cuModuleUnload", load),
    HOOK("cuCtxSetLimit", load),
    {0},
};
