/* Our own short description of a node, and the dump that such a node would give. */
#include "sweep/machine/parts.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/emulation.h"

#define MOST_GPUS 16
#define MOST_DIRECT_GPUS 8
#define FIRST_GPU_BUS 0x10
#define BUSES_PER_GPU 8

enum { NVLINK_NONE, NVLINK_SWITCH, NVLINK_DIRECT, NVLINK_PAIRS };
enum { CPU_INTEL, CPU_AMD };

typedef struct {
    int gpus, sm, nvlink, links, cpu, sockets, pcie, gpus_per_switch, hcas, link_rate;
    bool nvls, p2p, gpudirect;
    int64_t multicast_bytes, memory_bytes;
} Description;

static bool read_keys(const Value *root, Description *node, GError **error)
{
    static const char *const keys[] = {"summary",
                                       "gpus",
                                       "sm",
                                       "nvlink",
                                       "links",
                                       "nvls",
                                       "multicast_granularity",
                                       "cpu",
                                       "sockets",
                                       "pcie",
                                       "gpus_per_switch",
                                       "p2p",
                                       "hcas",
                                       "link_rate",
                                       "gpudirect",
                                       "memory",
                                       "env",
                                       NULL};
    static const char *const nvlinks[] = {"none", "switch", "direct", "pairs", NULL};
    static const char *const cpus[] = {"intel", "amd", NULL};
    if (!value_check_keys(root, keys, error))
        return false;
    if (!value_get(root, "gpus") || !value_get(root, "sm"))
        return value_fail(root, error, "a machine needs `gpus` and `sm`");
    Fields fields = {root, .error = error};
    return field_count(fields, "gpus", 1, MOST_GPUS, &node->gpus) &&
           field_count(fields, "sm", 50, 999, &node->sm) &&
           field_size(fields, "memory", GIB, 1024 * GIB, &node->memory_bytes) &&
           field_choice(fields, "nvlink", nvlinks, &node->nvlink) &&
           field_count(fields, "links", 1, 99, &node->links) &&
           field_flag(fields, "nvls", &node->nvls) &&
           field_size(fields, "multicast_granularity", GRANULE_BYTES, GIB,
                      &node->multicast_bytes) &&
           field_choice(fields, "cpu", cpus, &node->cpu) &&
           field_count(fields, "sockets", 1, node->gpus, &node->sockets) &&
           field_count(fields, "pcie", 3, 6, &node->pcie) &&
           field_count(fields, "gpus_per_switch", 0, node->gpus, &node->gpus_per_switch) &&
           field_flag(fields, "p2p", &node->p2p) &&
           field_count(fields, "hcas", 0, MIN(EMULATED_HCAS, 4 * node->gpus), &node->hcas) &&
           field_count(fields, "link_rate", 1, 1600, &node->link_rate) &&
           field_flag(fields, "gpudirect", &node->gpudirect);
}

static bool read_env(const Value *map, Words *env, GError **error)
{
    if (map && map->kind != VALUE_MAP)
        return value_fail(map, error, "env: expected `NAME: value` pairs");
    for (guint i = 0; map && i < map->keys->len; i++) {
        const Value *name = map->keys->pdata[i];
        const Value *value = map->items->pdata[i];
        if (!g_str_has_prefix(name->text, "NCCL_") || !is_identifier(name->text))
            return value_fail(name, error, "env: '%s' is no setting of NCCL's", name->text);
        if (!value_check_text(value, error))
            return false;
        words_set(env, name->text, value->text);
    }
    return true;
}

/* By compute capability. One that came later is not known, and may have any. */
static int most_links(int sm)
{
    static const int known[][2] = {{60, 4}, {70, 6},  {75, 2},   {80, 12},
                                   {86, 4}, {90, 18}, {100, 18}, {103, 18}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (known[i][0] == sm)
            return known[i][1];
    }
    return sm < 100 || sm == 120 ? 0 : G_MAXINT;
}

static bool check_keys_agree(const Value *root, const Description *node, GError **error)
{
    const struct {
        bool is_wrong;
        const char *key, *why;
    } rules[] = {
        {(node->multicast_bytes & (node->multicast_bytes - 1)) != 0, "multicast_granularity",
         "it must be a power of two"},
        {node->nvlink && !node->links, "nvlink", "say how many `links` each GPU has"},
        {node->links && !node->nvlink, "links", "say in `nvlink` where they go"},
        {node->links > most_links(node->sm), "links", "no GPU of that `sm` has so many"},
        {node->nvlink && node->gpus == 1, "nvlink", "it needs two GPUs"},
        {node->nvlink && !node->p2p, "p2p", "GPUs on NVLink always have it"},
        {node->nvlink == NVLINK_PAIRS && node->gpus % 2, "nvlink", "one GPU would have no pair"},
        {node->nvlink == NVLINK_DIRECT && node->gpus > MOST_DIRECT_GPUS, "nvlink",
         "at most " G_STRINGIFY(MOST_DIRECT_GPUS) " GPUs are linked directly"},
        {node->nvlink == NVLINK_DIRECT && node->links % MAX(node->gpus - 1, 1), "links",
         "they do not divide evenly among the other GPUs"},
        {value_get(root, "nvls") && node->nvls &&
             (node->nvlink != NVLINK_SWITCH || node->sm < FIRST_SM_WITH_NVLS),
         "nvls", "it needs `nvlink: switch`, and sm 90 or later"},
        {node->gpus % node->sockets != 0, "sockets", "the GPUs do not divide evenly among them"},
        {node->gpus / node->sockets % MAX(node->gpus_per_switch, 1) != 0, "gpus_per_switch",
         "it does not divide the GPUs of one socket"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i].is_wrong)
            return value_fail(value_get(root, rules[i].key), error, "%s: %s", rules[i].key,
                              rules[i].why);
    }
    return true;
}

/* A GPU's switch, the GPU and then its HCAs have the buses from here on. */
static int bus_of(int gpu)
{
    return FIRST_GPU_BUS + gpu * BUSES_PER_GPU;
}

static void open_pci(const Description *node, int bus, const char *class, GString *xml)
{
    g_string_append_printf(xml,
                           "<pci busid=\"0000:%02x:00.0\" class=\"%s\" "
                           "link_speed=\"%d.0 GT/s PCIe\" link_width=\"16\">",
                           bus, class, 1 << node->pcie);
}

static void write_gpu(const Description *node, int gpu, GString *xml)
{
    open_pci(node, bus_of(gpu) + 1, PCI_CLASS_GPU, xml);
    g_string_append_printf(xml, "<gpu dev=\"%d\" sm=\"%d\" gdr=\"%d\">", gpu, node->sm,
                           node->gpudirect);
    if (node->nvlink == NVLINK_SWITCH)
        g_string_append_printf(xml, "<nvlink target=\"ffff:ff:ff.0\" count=\"%d\"/>", node->links);
    for (int peer = 0; peer < node->gpus; peer++) {
        bool is_direct = node->nvlink == NVLINK_DIRECT && peer != gpu;
        if (is_direct || (node->nvlink == NVLINK_PAIRS && peer == (gpu ^ 1)))
            g_string_append_printf(
                xml,
                "<nvlink target=\"0000:%02x:00.0\" count=\"%d\" tclass=\"" PCI_CLASS_GPU "\"/>",
                bus_of(peer) + 1, node->links / (is_direct ? node->gpus - 1 : 1));
    }
    g_string_append(xml, "</gpu></pci>");
}

/* The HCAs are spread evenly over the GPUs, and each sits beside its own. */
static void write_hcas(const Description *node, int gpu, GString *xml)
{
    for (int hca = 0, bus = bus_of(gpu) + 2; hca < node->hcas; hca++) {
        if (hca * node->gpus / node->hcas != gpu)
            continue;
        open_pci(node, bus++, "0x020700", xml);
        g_string_append_printf(xml,
                               "<nic><net name=\"%d\" dev=\"%d\" speed=\"%d000\" port=\"1\" "
                               "guid=\"0x%x\" gdr=\"%d\"/></nic></pci>",
                               hca, hca, node->link_rate, hca + 1, node->gpudirect);
    }
}

static void write_socket(const Description *node, int socket, GString *xml)
{
    int gpus = node->gpus / node->sockets;
    int group = node->gpus_per_switch;
    g_string_append_printf(xml, "<cpu numaid=\"%d\"%s>", socket,
                           node->cpu == CPU_AMD ? " vendor=\"AuthenticAMD\"" : "");
    for (int gpu = socket * gpus; gpu < (socket + 1) * gpus; gpu++) {
        if (group && gpu % group == 0)
            open_pci(node, bus_of(gpu), PCI_CLASS_BRIDGE, xml);
        write_gpu(node, gpu, xml);
        write_hcas(node, gpu, xml);
        if (group && gpu % group == group - 1)
            g_string_append(xml, "</pci>");
    }
    g_string_append(xml, "</cpu>");
}

bool description_read(const Value *root, Machine *machine, GError **error)
{
    Description node = {.sockets = 1,
                        .pcie = 4,
                        .link_rate = 200,
                        .nvls = true,
                        .p2p = true,
                        .gpudirect = true,
                        .multicast_bytes = USUAL_MULTICAST_BYTES};
    if (!read_keys(root, &node, error) || !check_keys_agree(root, &node, error) ||
        !read_env(value_get(root, "env"), machine->env, error))
        return false;
    g_autoptr(GString) xml = g_string_new("<system>");
    for (int socket = 0; socket < node.sockets; socket++)
        write_socket(&node, socket, xml);
    g_string_append(xml, "</system>");
    g_autoptr(GPtrArray) dump = dump_parse(xml->str, xml->len, root->path, error);
    machine->p2p = true; /* so that the layout is read with no guess of its own */
    if (!dump || !layout_read(dump, root->path, machine, error))
        return false;
    const Value *summary = value_get(root, "summary");
    machine->summary = g_intern_string(summary ? summary->text : "");
    machine->memory_bytes = node.memory_bytes;
    machine->p2p = node.p2p;
    machine->starts_on_p2p &= node.p2p;
    machine->multicast_bytes = machine->multicast_bytes && node.nvls ? node.multicast_bytes : 0;
    return true;
}
