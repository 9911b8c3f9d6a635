/* The ranks share one real GPU, and NCCL is shown nodes of a described machine. */
#include "measure/fabrics/twin.h"

#include "model/emulation.h"
#include "model/modelled.h"

/* A count is spread over the node, as it is on a real one. */
static char *select_hcas(const Case *item)
{
    if (words_has(item->params, "hca_list"))
        return g_strdup(words_get(item->params, "hca_list"));
    int all = item->machine->hcas;
    int count = words_has(item->params, "hcas") ? (int)case_number(item, "hcas") : all;
    GString *list = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(list, "%c" EMULATED_HCA_NAME ":1", i ? ',' : '=', i * all / count);
    return g_string_free(list, FALSE);
}

static void stage_network(const Placement *placement, Staging *staging)
{
    if (!twin_has_hcas(placement->item)) {
        stage_sockets(staging);
        return;
    }
    g_autofree char *hcas = select_hcas(placement->item);
    /* The topology file has the last word on each HCA's rate and GPUDirect. */
    stage_emulated_hcas(placement, hcas, "400", "on", staging);
}

static void stage_gpus(const Placement *placement, Staging *staging)
{
    const Case *item = placement->item;
    const Machine *machine = item->machine;
    int per_node = item->ranks / item->nodes;
    stage_node(placement, placement->rank / per_node, staging);
    staging->topology = g_strdup(machine->topology);
    staging->binder = TWIN_DIR "/" TWIN_LIBRARY;
    g_ptr_array_add(staging->preloads, (char *)staging->binder);
    Words *imposed = staging->imposed;
    words_set(imposed, TWIN_NCCL, item->nccl->path);
    g_autoptr(Words) described = machine_twin_settings(machine);
    words_merge(imposed, described);
    words_set_number(imposed, TWIN_GPU, placement->rank % per_node);
    /* From 2.30 NCCL tells GPUs apart by UUID, which stays true. */
    words_set(imposed, "NCCL_MULTI_RANK_GPU_ENABLE", "1");
}

/*
 * All ranks leave all launches out, or none does. One that launched for a communicator without NVLS
 * would wait for ever for a peer that has another with it.
 */
static void stage(const Placement *placement, Staging *staging)
{
    const Case *item = placement->item;
    g_autoptr(Words) settings = twin_settings(item);
    bool skips_kernels = twin_has_nvls(item, settings, item->ranks / item->nodes);
    bool aborts = skips_kernels && item->nodes > 1;
    stage_gpus(placement, staging);
    stage_network(placement, staging);
    words_set_number(staging->imposed, TWIN_SKIPS_KERNELS, skips_kernels);
    words_set_number(staging->imposed, TWIN_ABORTS, aborts);
    staging->modelled = modelled_format((Modelled){.idles_kernels = skips_kernels,
                                                   .aborts = aborts,
                                                   .described_sm = item->machine->sm,
                                                   .real_sm = placement->site->seats[0].gpu.sm});
    if (!version_at_least(item->nccl->version, 2, 18, 0))
        staging->skip = "the twin needs NCCL 2.18 or later";
    else if (skips_kernels && placement->plan)
        staging->skip = twin_why_kernels_must_run(item, settings, placement->plan);
}

FabricHooks twin_hooks(void)
{
    return (FabricHooks){stage, twin_find_fault};
}
