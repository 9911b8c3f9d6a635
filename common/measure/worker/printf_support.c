#include "measure/worker/printf_support.h"

#include "measure/worker/kernel.h"
#include "sensors/symbols.h"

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

/* In the current context. The plain kernel takes what any first module does. */
static int64_t cost_of_printing(const Nvml *nvml)
{
    Kernel kernel;
    Reply ignored = {0};
    if (!kernel_load(&kernel, counting_kernel, &ignored))
        return UNKNOWN;
    int64_t before = nvml_process_bytes(nvml);
    return kernel_load(&kernel, printing_kernel, &ignored)
               ? known_difference(nvml_process_bytes(nvml), before)
               : UNKNOWN;
}

int64_t printf_support_weigh(const Nvml *nvml)
{
    int (*make_context)(void **context, unsigned flags, int device) = NULL;
    void *driver = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    void *fresh = NULL;
    int device = 0;
    int64_t here = cost_of_printing(nvml);
    if (here == UNKNOWN || !symbol_bind(driver, "cuCtxCreate_v2", &make_context) ||
        cudaGetDevice(&device) != cudaSuccess || make_context(&fresh, 0, device) != 0)
        return 0;
    int64_t paid = known_difference(cost_of_printing(nvml), here);
    /* The module itself may need a new granule in one context and not in the other. */
    return paid > GRANULE_BYTES ? paid : 0;
}
