/* Each rank is a node with emulated HCAs. docs/methods.md gives the model. */
#include "measure/fabrics/staging.h"

#include "model/emulation.h"

/*
 * NCCL uses only as many HCAs as the GPUs' links can feed. This one GPU stands for all of a node's,
 * so its link is wide enough for every HCA at the highest rate. NCCL rates a Gen5 lane at 3 GB/s.
 */
#define HCA_LANES 64
#define GPU_LANES (EMULATED_HCAS * HCA_LANES)

/* The value of NCCL_IB_HCA. A count is spread over `all` of the node's, as it is on a real one. */
static const char *select_hcas(const Case *item, int all)
{
    if (words_has(item->params, "hca_list"))
        return words_get(item->params, "hca_list");
    int count = words_has(item->params, "hcas") ? (int)case_number(item, "hcas") : all;
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(list, "%c" EMULATED_HCA_NAME ":1", i ? ',' : '=', i * all / count);
    return text_keep(list->str);
}

/* With every attribute given, NCCL does not look the device up in sysfs. */
static void open_pci(GString *xml, const char *bus_id, const char *class, int lanes)
{
    g_string_append_printf(xml,
                           "<pci busid=\"%s\" class=\"%s\" vendor=\"0x0\" device=\"0x0\" "
                           "subsystem_vendor=\"0x0\" subsystem_device=\"0x0\" "
                           "link_speed=\"32.0 GT/s PCIe\" link_width=\"%d\">\n",
                           bus_id, class, lanes);
}

/* The rank's real GPU and every emulated HCA, under one PCI switch. */
static const char *topology_of(const char *gpu_bus_id)
{
    g_autoptr(GString) xml = g_string_new("<system version=\"1\">\n<cpu numaid=\"0\">\n");
    open_pci(xml, text_format(EMULATED_HCA_BUS_ID, 1), "0x060400", 16);
    open_pci(xml, gpu_bus_id, "0x030200", GPU_LANES);
    g_string_append(xml, "</pci>\n");
    for (int i = 0; i < EMULATED_HCAS; i++) {
        open_pci(xml, text_format(EMULATED_HCA_BUS_ID, EMULATED_HCA_BUS(i)), "0x020700", HCA_LANES);
        g_string_append_printf(xml,
                               "<nic>\n<net name=\"" EMULATED_HCA_NAME "\"/>\n</nic>\n</pci>\n", i);
    }
    return text_format("%s</pci>\n</cpu>\n</system>\n", xml->str);
}

void stage_emulated_hcas(const CaseRun *case_run, int all, const char *link_rate,
                         const char *gpudirect, Staging *staging)
{
    Words *settings = staging->imposed;
    g_ptr_array_add(staging->preloads, (char *)EMULATION_DIR "/" EMULATION_LIBRARY);
    words_set(settings, EMULATION_FABRIC, case_run->token);
    words_set_number(settings, EMULATION_NODE, case_run->rank);
    words_set(settings, EMULATION_LINK_RATE, link_rate);
    words_set(settings, EMULATION_GPUDIRECT, gpudirect);
    words_set(settings, "NCCL_IB_HCA", select_hcas(case_run->item, all));
    words_set(settings, "NCCL_NET", "IB");
    words_set(settings, "NCCL_NET_PLUGIN", "none");
    words_set(settings, "NCCL_IB_DISABLE", "0");
    words_set(settings, "NCCL_IBVERBS_LIB", EMULATION_LIBRARY);
    /* GPU-initiated networking needs a real mlx5, and 2.28 dies in init looking for one. */
    words_set(settings, "NCCL_GIN_TYPE", "0");
}

void stage_emulated_ib(const CaseRun *case_run, Staging *staging)
{
    const Case *item = case_run->item;
    /* The case gets the first HCAs, as all are equally near. */
    int hcas = words_has(item->params, "hcas") ? (int)case_number(item, "hcas") : 0;
    stage_node(case_run, case_run->rank, staging);
    staging->topology = topology_of(case_run->site->seats[case_run->rank].gpu.bus_id);
    stage_emulated_hcas(case_run, hcas, words_get(item->params, "link_rate"),
                        words_get(item->params, "gpudirect"), staging);
}
