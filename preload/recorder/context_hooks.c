/* The hooks on the driver's functions that make a context or add to it. */
#include "driver.h"
#include "gpus.h"
#include "hooks.h"
#include "model/gpu.h"

#include <stdatomic.h>

/* (&context, device) */
static Word retain_context(const Call *call)
{
    if (!gpu_prepare(call->args[1].integer))
        return call_real(call);
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS &&
        driver()->CtxPushCurrent(*(void **)call->args[0].pointer) == ABI_CU_SUCCESS) {
        gpu_current();
        driver()->CtxPopCurrent(&(void *){NULL});
    }
    return result;
}

static Word grow_context(const Call *call)
{
    Word result = measure_call(call, OWNER_CONTEXT);
    gpu_current();
    return result;
}

/* NCCL 2.19 makes and destroys a stream for each allocation. The driver uses its memory again. */
static atomic_int spare_streams[MAX_VISIBLE_GPUS];

static Word create_stream(const Call *call)
{
    int gpu = gpu_current();
    if (gpu == NO_GPU || spare_streams[gpu] <= 0)
        return grow_context(call);
    spare_streams[gpu]--;
    return call_real(call);
}

static Word destroy_stream(const Call *call)
{
    int gpu = gpu_current();
    if (gpu != NO_GPU)
        spare_streams[gpu]++;
    return call_real(call);
}

const Hook context_hooks[] = {
    HOOK("cuDevicePrimaryCtxRetain", retain_context), HOOK("cuCtxCreate", grow_context),
    HOOK("cuCtxEnablePeerAccess", grow_context),      HOOK("cuStreamCreate*", create_stream),
    HOOK("cuStreamDestroy", destroy_stream),          {0},
};
