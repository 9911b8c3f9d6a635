/* The hooks on the driver's functions that make a context, add to it or end it. */
#include "driver.h"
#include "gpus.h"
#include "hooks.h"

static int gpu_of_context(void *context)
{
    if (!driver()->CtxPushCurrent || driver()->CtxPushCurrent(context) != ABI_CU_SUCCESS)
        return NO_GPU;
    int gpu = gpu_current();
    driver()->CtxPopCurrent(&(void *){NULL});
    return gpu;
}

/* (&context, device) */
static Word retain_context(const Call *call)
{
    bool is_first = gpu_prepare(call->args[1].integer);
    Word result = call_real(call);
    if (is_first && result.integer == ABI_CU_SUCCESS)
        gpu_of_context(*(void **)call->args[0].pointer);
    return result;
}

/* It frees the context's allocations, with no call for each. NULL stands for the GPU's all. */
static Word end_context(const Call *call, int gpu, const void *context)
{
    gpus_begin_change();
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS) {
        allocations_forget(gpu, context);
        gpu_end_context(gpu, context != NULL);
    }
    gpus_end_change();
    return result;
}

/* (device) */
static Word reset_context(const Call *call)
{
    return end_context(call, call->args[0].integer, NULL);
}

/* (context) */
static Word destroy_context(const Call *call)
{
    int gpu = gpu_of_context(call->args[0].pointer);
    Word result = end_context(call, gpu, call->args[0].pointer);
    if (gpu != NO_GPU)
        gpu_read(gpu);
    return result;
}

static Word grow_context(const Call *call)
{
    Word result = measure_call(call, OWNER_CONTEXT);
    gpu_current();
    return result;
}

/* A new stream can take memory even where one has just been destroyed, so each is measured. */
const Hook context_hooks[] = {
    HOOK("cuDevicePrimaryCtxRetain", retain_context),
    HOOK("cuDevicePrimaryCtxReset", reset_context),
    HOOK("cuCtxDestroy", destroy_context),
    HOOK("cuCtxCreate", grow_context),
    HOOK("cuCtxEnablePeerAccess", grow_context),
    HOOK("cuStreamCreate*", grow_context),
    {0},
};
