/* Each rank is a node, and they are joined by TCP. */
#include "measure/fabrics/hooks.h"

void stage_sockets(Staging *staging)
{
    words_set(staging->imposed, "NCCL_NET", "Socket");
    words_set(staging->imposed, "NCCL_NET_PLUGIN", "none");
}

static void stage(const Placement *placement, Staging *staging)
{
    stage_node(placement, placement->rank, staging);
    stage_sockets(staging);
}

FabricHooks socket_hooks(void)
{
    return (FabricHooks){stage, NULL};
}
