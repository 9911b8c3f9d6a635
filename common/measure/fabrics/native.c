/* The machine as it is. */
#include "measure/fabrics/hooks.h"

static void stage(const Placement *placement, Staging *staging)
{
    stage_real_hcas(placement, staging);
    if (placement->layout.most_on_a_gpu == 1 || placement->item->nvshmem)
        return;
    words_set(staging->imposed, "NCCL_MULTI_RANK_GPU_ENABLE", "1");
    words_set(staging->imposed, "NCCL_NVLS_ENABLE", "0");
    if (!version_at_least(placement->item->nccl->version, 2, 30, 3))
        staging->skip = NOTE_CANNOT_SHARE_GPU " natively; use --fabric socket";
}

static char *find_fault(const Placement *placement, const Attempt *attempt)
{
    Words *params = placement->item->params;
    return words_has(params, "hcas") || words_has(params, "hca_list")
               ? find_unused_hcas(placement, attempt)
               : NULL;
}

FabricHooks native_hooks(void)
{
    return (FabricHooks){stage, find_fault};
}
