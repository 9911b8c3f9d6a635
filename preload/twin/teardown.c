/* Between nodes, NCCL's proxies wait for kernels that were left out, and so would its destroy. */
#include "hooks.h"
#include "sensors/symbols.h"

static int abort_instead(void *comm)
{
    int (*comm_abort)(void *comm) = NULL;
    symbol_bind(RTLD_DEFAULT, "ncclCommAbort", &comm_abort);
    return comm_abort(comm);
}

const Hook teardown_hooks[] = {
    {"ncclCommDestroy", (Function)abort_instead, NULL},
    {0},
};
