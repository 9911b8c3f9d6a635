#include "model/fabric.h"

#include "base/text.h"

#define FABRIC_INFO(constant, ...) {__VA_ARGS__},
const FabricInfo fabrics[FABRICS] = {{.name = "auto", .params = G_MAXUINT, .spans_machines = true},
                                     FABRIC_TABLE(FABRIC_INFO)};

#define FABRIC_NAME(constant, name, ...) name,
const char *const fabric_names[] = {"auto", FABRIC_TABLE(FABRIC_NAME) NULL};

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

const FabricInfo *fabric_named(const char *name)
{
    int fabric = FABRIC_AUTO;
    parse_choice(name, fabric_names, &fabric, NULL);
    return &fabrics[fabric];
}
