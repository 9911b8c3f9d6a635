/* Each rank is a node, and they are joined by TCP. */
#include "measure/fabrics/hooks.h"

static void stage(const Placement *placement, Staging *staging)
{
    stage_node(placement, placement->rank, staging);
    stage_sockets(staging);
}

FabricHooks socket_hooks(void)
{
    return (FabricHooks){stage, NULL};
}
