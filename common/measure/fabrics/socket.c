/* Each rank is a node, and they are joined by TCP. */
#include "measure/fabrics/hooks.h"

static void stage(const Placement *placement, Staging *staging)
{
    stage_node(placement, placement->rank, staging);
    words_set(staging->imposed, "NCCL_NET", "Socket");
    words_set(staging->imposed, "NCCL_NET_PLUGIN", "none");
}

FabricHooks socket_hooks(void)
{
    return (FabricHooks){stage, NULL};
}
