/* The calls that the stand-in runtime pretends to make to a driver, for CUPTI to report. */
#include "standin.h"

#include "sensors/cupti.h"

static CuptiCallback *subscriber;

void driver_subscribe(CuptiCallback *callback)
{
    subscriber = callback;
}

void driver_announce(const char *function, bool is_exit, const uint64_t *arguments)
{
    const int success = 0;
    if (subscriber && function)
        subscriber(NULL, CUPTI_DRIVER_DOMAIN, 0,
                   &(CuptiCall){is_exit, function, arguments, &success});
}

void driver_announce_module(void)
{
    if (subscriber)
        subscriber(NULL, CUPTI_RESOURCE_DOMAIN, CUPTI_MODULE_LOADED, NULL);
}

bool *driver_has_printf(void)
{
    static bool has_printf;
    return &has_printf;
}
