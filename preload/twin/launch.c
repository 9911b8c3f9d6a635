/*
 * Keeps NCCL's kernels from running, at the same cost in memory. That cost has two parts:
 *
 * - A captured launch is a node of a graph. So a kernel that does nothing is launched in its place,
 *   in the same way. It is never given NCCL's arguments, and so no multicast address.
 * - The driver reserves a stack for the kernel's threads. That is done at the end of the step, as
 *   the driver refuses it while a stream is capturing.
 */
#include "hooks.h"
#include "sensors/symbols.h"

#include <stdatomic.h>

/*
 * For the worker. Each returns the driver's result. The first is called once, as soon as there is a
 * context, and the second when no stream is capturing.
 */
EXPORT int twin_load_idle_kernels(void);
EXPORT int twin_reserve_stack(void);

/* A node's cost depends on its arguments' size. NCCL's are three words, or 4 KiB from 2.22. */
#define IDLE_KERNEL(bytes)                                                                         \
    PTX_HEADER ".visible .entry run(.param .align 8 .b8 unused[" #bytes "]) { ret; }\n"
#define MOST_ARGUMENT_BYTES 4096

static struct {
    int (*ModuleLoadData)(void **module, const void *text);
    int (*ModuleGetFunction)(void **function, void *module, const char *name);
    int (*LaunchKernelEx)(const LaunchConfig *config, void *function, void **arguments,
                          void **extra);
    int (*FuncGetAttribute)(int *value, int attribute, void *function);
    int (*KernelGetFunction)(void **function, void *kernel);
    int (*CtxGetLimit)(size_t *value, int limit);
    int (*CtxSetLimit)(int limit, size_t value);
} driver;

static void *small_idle_kernel, *large_idle_kernel;

/* Of the kernels that were left out. */
static atomic_int largest_stack_bytes;

static int load_kernel(const char *text, void **function)
{
    void *module = NULL;
    int result = driver.ModuleLoadData(&module, text);
    return result == ABI_CU_SUCCESS ? driver.ModuleGetFunction(function, module, "run") : result;
}

int twin_load_idle_kernels(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    symbol_bind(library, "cuModuleLoadData", &driver.ModuleLoadData);
    symbol_bind(library, "cuModuleGetFunction", &driver.ModuleGetFunction);
    symbol_bind(library, "cuFuncGetAttribute", &driver.FuncGetAttribute);
    symbol_bind(library, "cuKernelGetFunction", &driver.KernelGetFunction);
    symbol_bind(library, "cuCtxGetLimit", &driver.CtxGetLimit);
    symbol_bind(library, "cuCtxSetLimit", &driver.CtxSetLimit);
    if (!symbol_bind(library, "cuLaunchKernelEx", &driver.LaunchKernelEx))
        return ABI_CU_ERROR_NOT_SUPPORTED;
    int result = load_kernel(IDLE_KERNEL(24), &small_idle_kernel);
    return result == ABI_CU_SUCCESS ? load_kernel(IDLE_KERNEL(4096), &large_idle_kernel) : result;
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

static int note_stack(void *function)
{
    int bytes = 0;
    int result = get_stack(function, &bytes);
    int largest = largest_stack_bytes;
    while (bytes > largest && !atomic_compare_exchange_weak(&largest_stack_bytes, &largest, bytes))
        continue;
    return result;
}

/* NCCL passes its large arguments as one block, in `extra`. */
static int launch_idle_ex(const LaunchConfig *config, void *function, void **arguments,
                          void **extra)
{
    static char zeros[MOST_ARGUMENT_BYTES];
    void *idle_kernel = extra && !arguments ? large_idle_kernel : small_idle_kernel;
    int result = idle_kernel ? note_stack(function) : ABI_CU_ERROR_NOT_SUPPORTED;
    if (result != ABI_CU_SUCCESS)
        return result;
    LaunchConfig own = *config;
    own.shared_bytes = 0;
    return driver.LaunchKernelEx(&own, idle_kernel, (void *[]){zeros}, NULL);
}

static int launch_idle(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                       unsigned threads_x, unsigned threads_y, unsigned threads_z,
                       unsigned shared_bytes, void *stream, void **arguments, void **extra)
{
    LaunchConfig config = {.blocks = {blocks_x, blocks_y, blocks_z},
                           .threads = {threads_x, threads_y, threads_z},
                           .shared_bytes = shared_bytes,
                           .stream = stream};
    return launch_idle_ex(&config, function, arguments, extra);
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
    {"cuLaunchKernelEx*", (Function)launch_idle_ex, NULL},
    {"cuLaunchKernel*", (Function)launch_idle, NULL},
    {"cuLaunchCooperative*", (Function)driver_refuses, NULL},
    {"cuLaunchGrid*", (Function)driver_refuses, NULL},
    {"cuLaunch", (Function)driver_refuses, NULL},
    {"cuGraphAddKernelNode*", (Function)driver_refuses, NULL},
    {"cuGraphLaunch*", (Function)driver_refuses, NULL},
    {0},
};
