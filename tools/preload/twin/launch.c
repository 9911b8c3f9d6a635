/*
 * Leaves NCCL's launches out. All that a launch costs in memory is the stack that the driver
 * reserves for its threads, so that is reserved in its place. It has to wait for the end of the
 * step, as the driver refuses it while a stream is capturing.
 */
#include "twin.h"

#include "sensors/symbols.h"

#include <pthread.h>
#include <stdatomic.h>

static struct {
    int (*FuncGetAttribute)(int *value, int attribute, void *function);
    int (*KernelGetFunction)(void **function, void *kernel);
    int (*CtxGetLimit)(size_t *value, int limit);
    int (*CtxSetLimit)(int limit, size_t value);
} driver;

/* Of the kernels that were left out. */
static atomic_int largest_stack_bytes;

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    symbol_bind(library, "cuFuncGetAttribute", &driver.FuncGetAttribute);
    symbol_bind(library, "cuKernelGetFunction", &driver.KernelGetFunction);
    symbol_bind(library, "cuCtxGetLimit", &driver.CtxGetLimit);
    symbol_bind(library, "cuCtxSetLimit", &driver.CtxSetLimit);
}

/* From CUDA 12, a launch may name a kernel in place of its function in this context. */
static int get_stack(void *function, int *bytes)
{
    int result = driver.FuncGetAttribute(bytes, ABI_CU_FUNCTION_LOCAL_BYTES, function);
    if (result != ABI_CU_SUCCESS && driver.KernelGetFunction &&
        driver.KernelGetFunction(&function, function) == ABI_CU_SUCCESS)
        return driver.FuncGetAttribute(bytes, ABI_CU_FUNCTION_LOCAL_BYTES, function);
    return result;
}

/* It is given all of a launch's arguments, and needs only the first. */
static int leave_out(void *function)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    int bytes = 0;
    int result = get_stack(function, &bytes);
    int largest = largest_stack_bytes;
    while (bytes > largest && !atomic_compare_exchange_weak(&largest_stack_bytes, &largest, bytes))
        continue;
    return result;
}

static int leave_out_ex(const void *config, void *function)
{
    (void)config;
    return leave_out(function);
}

int twin_reserve_stack(void)
{
    size_t needed = largest_stack_bytes;
    size_t limit = 0;
    int result = needed ? driver.CtxGetLimit(&limit, ABI_CU_LIMIT_STACK) : ABI_CU_SUCCESS;
    return result == ABI_CU_SUCCESS && needed > limit
               ? driver.CtxSetLimit(ABI_CU_LIMIT_STACK, needed)
               : result;
}

/* Any other way to start a kernel is refused, so that a later NCCL fails rather than gets by. */
const Hook launch_hooks[] = {
    {"cuLaunchKernelEx*", (Function)leave_out_ex, NULL},
    {"cuLaunchKernel*", (Function)leave_out, NULL},
    {"cuLaunchCooperative*", (Function)driver_refuses, NULL},
    {"cuLaunchGrid*", (Function)driver_refuses, NULL},
    {"cuLaunch", (Function)driver_refuses, NULL},
    {"cuGraphAddKernelNode*", (Function)driver_refuses, NULL},
    {"cuGraphLaunch*", (Function)driver_refuses, NULL},
    {0},
};
