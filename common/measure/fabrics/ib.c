/* Each rank is a node, and they are joined by the machine's own HCAs. */
#include "measure/fabrics/hooks.h"

static void stage(const Placement *placement, Staging *staging)
{
    stage_node(placement, placement->rank, staging);
    stage_real_hcas(placement, staging);
}

FabricHooks ib_hooks(void)
{
    return (FabricHooks){stage, find_unused_hcas};
}
