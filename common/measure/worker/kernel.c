/* The worker's own kernels. The driver compiles them from text, so the build needs no nvcc. */
#include "measure/worker/worker.h"

#include "sensors/constants.h"
#include "sensors/symbols.h"

#define DRIVER_LIBRARY "libcuda.so.1"

static const char counting_kernel[] = PTX_HEADER ".visible .entry run(.param .u64 counter)\n"
                                                 "{\n"
                                                 "    .reg .u64 %address;\n"
                                                 "    ld.param.u64 %address, [counter];\n"
                                                 "    red.add.u32 [%address], 1;\n"
                                                 "    ret;\n"
                                                 "}\n";

/* It is never launched. */
static const char printing_kernel[] =
    PTX_HEADER ".extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);\n"
               ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c,\n"
               "                           .param .b64 d, .param .b64 e);\n"
               ".visible .entry run(.param .u64 text)\n"
               "{\n"
               "    .reg .b64 %text;\n"
               "    .reg .b32 %result;\n"
               "    ld.param.u64 %text, [text];\n"
               "    call.uni (%result), vprintf, (%text, %text);\n"
               "    call.uni __assertfail, (%text, %text, %result, %text, %text);\n"
               "    ret;\n"
               "}\n";

/* Loads PTX text into the current context, and makes its `run` the worker's kernel. */
static bool load_kernel(Worker *worker, const char *text)
{
    int (*load)(void **module, const void *text) = NULL;
    int (*find)(void **function, void *module, const char *name) = NULL;
    void *module = NULL;
    void *driver = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    if (!driver || !symbol_bind(driver, "cuModuleLoadData", &load) ||
        !symbol_bind(driver, "cuModuleGetFunction", &find) ||
        !symbol_bind(driver, "cuLaunchKernel", &worker->launch_kernel))
        return worker_fail(worker, STATUS_FAILED, "%s", dlerror());
    return worker_check_cuda(worker, "cuModuleLoadData", load(&module, text)) &&
           worker_check_cuda(worker, "cuModuleGetFunction", find(&worker->kernel, module, "run"));
}

bool kernel_launch(Worker *worker, void *counter)
{
    void *arguments[] = {&counter};
    int result =
        worker->launch_kernel(worker->kernel, 1, 1, 1, 1, 1, 1, 0, worker->stream, arguments, NULL);
    return worker_check_cuda(worker, "cuLaunchKernel", result);
}

bool kernel_warm(Worker *worker)
{
    return load_kernel(worker, counting_kernel) && kernel_launch(worker, worker->receive);
}

/* In the current context. The plain kernel takes what any first module does. */
static int64_t cost_of_printing(Worker *worker)
{
    if (!load_kernel(worker, counting_kernel))
        return UNKNOWN;
    int64_t before = nvml_process_bytes(&worker->nvml);
    return load_kernel(worker, printing_kernel)
               ? known_difference(nvml_process_bytes(&worker->nvml), before)
               : UNKNOWN;
}

PrintfCost kernel_weigh_printf(Worker *worker)
{
    int (*make_context)(void **context, unsigned flags, int device) = NULL;
    void *driver = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    int device = 0;
    int64_t here = cost_of_printing(worker);
    int64_t fresh = worker->request.printf_cost.fresh_bytes;
    if (here != UNKNOWN && fresh <= 0 && symbol_bind(driver, "cuCtxCreate_v2", &make_context) &&
        cudaGetDevice(&device) == cudaSuccess && make_context(&(void *){NULL}, 0, device) == 0)
        fresh = cost_of_printing(worker);
    int64_t paid = known_difference(fresh, here);
    /* The module itself may need a new granule in one context and not in the other. */
    return (PrintfCost){paid > GRANULE_BYTES ? paid : 0, fresh};
}
