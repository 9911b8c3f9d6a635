/* The hooks on the driver's functions that make a context or add to it. */
#include "driver.h"
#include "gpus.h"
#include "hooks.h"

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

/* A new stream can take memory even where one has just been destroyed, so each is measured. */
const Hook context_hooks[] = {
    HOOK("cuDevicePrimaryCtxRetain", retain_context),
    HOOK("cuCtxCreate", grow_context),
    HOOK("cuCtxEnablePeerAccess", grow_context),
    HOOK("cuStreamCreate*", grow_context),
    {0},
};
