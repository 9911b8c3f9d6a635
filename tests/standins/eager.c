/* A library with jemalloc's need of thread-local room, which can call the driver as it loads. */
#include "job_driver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#pragma weak cuDevicePrimaryCtxRetain /* the job that loads it has the driver */

_Thread_local char eager_cache[4096] __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void start(void)
{
    eager_cache[0] = 1;
    if (!getenv("STANDIN_EAGER"))
        return;
    close(creat("constructing", 0666));
    usleep(200000);
    cuDevicePrimaryCtxRetain(&(void *){NULL}, 0);
}
