/* The stand-in CUPTI. STANDIN_CUPTI_ERROR makes it refuse. */
#include "standin.h"

#include "sensors/cupti.h"

int cuptiSubscribe(void **subscriber, CuptiCallback *callback, void *user);
int cuptiEnableDomain(uint32_t enable, void *subscriber, int domain);
int cuptiEnableCallback(uint32_t enable, void *subscriber, int domain, uint32_t id);

static CuptiCallback *waiting;

int cuptiSubscribe(void **subscriber, CuptiCallback *callback, void *user)
{
    (void)user;
    waiting = callback;
    *subscriber = &waiting;
    return (int)standin_number("STANDIN_CUPTI_ERROR", 0);
}

int cuptiEnableDomain(uint32_t enable, void *subscriber, int domain)
{
    if (enable && subscriber == &waiting && domain == CUPTI_DRIVER_DOMAIN)
        driver_subscribe(waiting);
    return 0;
}

int cuptiEnableCallback(uint32_t enable, void *subscriber, int domain, uint32_t id)
{
    return !enable || subscriber != &waiting || domain != CUPTI_RESOURCE_DOMAIN ||
           id != CUPTI_MODULE_LOADED;
}
