#include "measure/worker/kernel.h"

#include "sensors/symbols.h"

const char counting_kernel[] = PTX_HEADER ".visible .entry run(.param .u64 counter)\n"
                                          "{\n"
                                          "    .reg .u64 %address;\n"
                                          "    ld.param.u64 %address, [counter];\n"
                                          "    red.add.u32 [%address], 1;\n"
                                          "    ret;\n"
                                          "}\n";

/* The runtime's error codes are the driver's. */
static bool check(Reply *reply, const char *function, int result)
{
    return reply_check_cuda(reply, function, (cudaError_t)result);
}

bool kernel_load(Kernel *kernel, const char *text, Reply *reply)
{
    LoadModule *load = NULL;
    int (*find)(void **function, void *module, const char *name) = NULL;
    void *module = NULL;
    void *driver = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    if (!driver || !symbol_bind(driver, "cuModuleLoadData", &load) ||
        !symbol_bind(driver, "cuModuleGetFunction", &find) ||
        !symbol_bind(driver, "cuLaunchKernel", &kernel->launch))
        return reply_fail(reply, STATUS_FAILED, "%s", dlerror());
    return check(reply, "cuModuleLoadData", load(&module, text)) &&
           check(reply, "cuModuleGetFunction", find(&kernel->function, module, "run"));
}

bool kernel_launch(const Kernel *kernel, void *counter, cudaStream_t stream, Reply *reply)
{
    void *arguments[] = {&counter};
    return check(reply, "cuLaunchKernel",
                 kernel->launch(kernel->function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
}
