/* The calls that the stand-in runtime and NCCL make to the driver, for the recorder to see. */
#include "standin.h"

#include "model/recording.h"
#include "sensors/symbols.h"

#include <stdio.h>

int driver_call(const char *function, const uint64_t arguments[4], DriverWork *work)
{
    if (!function || !getenv(RECORDER_FOLDER))
        return work(arguments);
    int (*inner)(uint64_t, uint64_t, uint64_t, uint64_t, DriverWork *) = NULL;
    char name[64];
    snprintf(name, sizeof name, "%s_inner", function);
    if (!symbol_bind(dlopen("libcuda.so.1", RTLD_NOW), name, &inner))
        abort();
    return inner(arguments[0], arguments[1], arguments[2], arguments[3], work);
}

const char *driver_in_worker(const char *function)
{
    return getenv(RECORDER_STEPS) ? function : NULL;
}

bool *driver_has_printf(void)
{
    static bool has_printf;
    return &has_printf;
}
