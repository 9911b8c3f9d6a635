/* What NCCL will make of a twin: its settings, NVLS and HCAs. */
#include "measure/fabrics/twin.h"

#include "measure/supervisor/environment.h"
#include "model/emulation.h"

#include <stdlib.h>

Words *twin_settings(const Case *item)
{
    g_autoptr(Words) environment = environment_base();
    words_merge(environment, item->env);
    return environment_seen(&item->nccl->version, environment, NULL);
}

bool twin_has_nvls(const Case *item, Words *settings, int ranks_on_node)
{
    /* This is how NCCL reads a number. */
    const char *enable = words_get(settings, "NCCL_NVLS_ENABLE");
    bool is_off = enable && *enable && strtoll(enable, NULL, 0) == 0;
    int fewest = version_at_least(item->nccl->version, 2, 28, 7) ? 2 : 3;
    return item->machine->multicast_bytes && !is_off && ranks_on_node >= fewest;
}

/* Without NVLink between two GPUs, NCCL takes the HCAs beside them if those are faster than SHM. */
bool twin_has_hcas(const Case *item)
{
    const Machine *machine = item->machine;
    return item->nodes > 1 ||
           (machine->has_gpudirect && !machine->all_on_nvlink && machine->hcas <= EMULATED_HCAS);
}
