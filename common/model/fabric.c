#include "model/fabric.h"

const char *const fabric_names[] = {
    [FABRIC_AUTO] = "auto", [FABRIC_NATIVE] = "native",           [FABRIC_SOCKET] = "socket",
    [FABRIC_IB] = "ib",     [FABRIC_EMULATED_IB] = "emulated-ib", NULL,
};

static const char *const link_rates[] = {"25", "50", "100", "200", "400", "800", NULL};
static const char *const on_or_off[] = {"on", "off", NULL};

const Param fabric_params[] = {
    [PARAM_HCAS] = {.name = "hcas",
                    .kind = PARAM_COUNT,
                    .min = 1,
                    .max = 32,
                    .help = "HCAs per node; each node picks those nearest to its GPUs"},
    [PARAM_HCA_LIST] = {.name = "hca_list",
                        .kind = PARAM_TEXT,
                        .help = "One value of NCCL_IB_HCA, commas and all; repeat it to sweep"},
    [PARAM_LINK_RATE] = {.name = "link_rate",
                         .kind = PARAM_CHOICE,
                         .choices = link_rates,
                         .fallback = "200",
                         .help = "Gb/s of each emulated HCA"},
    [PARAM_GPUDIRECT] = {.name = "gpudirect",
                         .kind = PARAM_CHOICE,
                         .choices = on_or_off,
                         .fallback = "on",
                         .help = "GPUDirect RDMA on the emulated HCAs"},
    [FABRIC_PARAMS] = {0},
};

Fabric fabric_choose(const Layout *layout, bool wants_hcas)
{
    bool own_gpus = layout->most_on_a_gpu == 1;
    if (!wants_hcas)
        return own_gpus ? FABRIC_NATIVE : FABRIC_SOCKET;
    if (layout->most_hcas == 0)
        return FABRIC_EMULATED_IB;
    /* Inside one node NCCL would go over NVLink or PCI, and leave the HCAs unused. */
    return own_gpus && layout->nodes > 1 ? FABRIC_NATIVE : FABRIC_IB;
}

bool fabric_is_timed(Fabric fabric)
{
    return fabric == FABRIC_NATIVE || fabric == FABRIC_IB;
}
