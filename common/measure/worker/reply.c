#include "measure/worker/reply.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void reply_set_failure(Reply *reply, Status status, const char *format, ...)
{
    if (reply->status != STATUS_OK)
        return;
    reply->status = status;
    va_list args;
    va_start(args, format);
    vsnprintf(reply->note, sizeof reply->note, format, args);
    va_end(args);
}

bool reply_check_cuda(Reply *reply, const char *function, cudaError_t result)
{
    if (result == cudaSuccess)
        return true;
    return reply_fail(reply, result == cudaErrorMemoryAllocation ? STATUS_OOM : STATUS_FAILED,
                      "%s: %s", function, cudaGetErrorString(result));
}

bool reply_locate(Reply *reply, void *library, const char *symbol)
{
    Dl_info origin;
    return (dladdr(dlsym(library, symbol), &origin) &&
            realpath(origin.dli_fname, reply->library.path)) ||
           reply_fail(reply, STATUS_FAILED, "cannot tell which file holds %s", symbol);
}
