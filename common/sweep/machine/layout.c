/* What a dump says of its node, and the changes that let NCCL load it on any other. */
#include "sweep/machine/parts.h"

#include "base/sort.h"
#include "base/text.h"
#include "model/emulation.h"
#include "model/gpu.h"

#include <stdlib.h>
#include <string.h>

/* NCCL's parser takes 256, and adds a few of its own. */
#define MOST_ELEMENTS 250

/* Every CPU of whichever machine runs the twin, up to 512. */
#define ANY_OF_128 "ffffffff,ffffffff,ffffffff,ffffffff"
#define ANY_CPU ANY_OF_128 "," ANY_OF_128 "," ANY_OF_128 "," ANY_OF_128

#define element_fail(element, path, error, format, ...)                                            \
    fail(error, EXIT_BAD_INPUT, "%s:%d: " format, path, (element)->line, __VA_ARGS__)

static const char *text_of(const Element *element, const char *name)
{
    return words_get(element->attributes, name);
}

static int number_of(const Element *element, const char *name)
{
    return (int)strtol(text_of(element, name), NULL, 10);
}

static GPtrArray *find_all(const GPtrArray *all, const char *tag)
{
    GPtrArray *found = g_ptr_array_new();
    FOR_EACH (Element, element, all) {
        if (g_str_equal(element->tag, tag))
            g_ptr_array_add(found, element);
    }
    return found;
}

static int compare_devs(gconstpointer a, gconstpointer b)
{
    return ORDER_OF(number_of(*(Element *const *)a, "dev"), number_of(*(Element *const *)b, "dev"));
}

static bool settle_cpus(Element *system, const char *path, GError **error)
{
    g_autoptr(StringSet) hosts = string_set_new();
    FOR_EACH (Element, cpu, system->children) {
        string_set_add(hosts, text_of(cpu, "host_hash"));
        if (g_tree_nnodes(hosts) > 1)
            return element_fail(cpu, path, error,
                                "this <%s> is of another host, and multi-node NVLink is not "
                                "modelled; make the dump on one node",
                                cpu->tag);
        g_tree_remove(cpu->attributes, "host_hash");
        words_set(cpu->attributes, "affinity", ANY_CPU);
    }
    return true;
}

/* Padded, so that domains sort as text. */
static char *domain_of(const char *bus_id)
{
    return g_strdup_printf("%08llx", strtoull(bus_id, NULL, 16));
}

/*
 * NCCL looks every bus id up in sysfs, and believes a real device that has it. So each domain
 * becomes one that no machine has, in the same order.
 */
static void move_bus_id(Element *element, const char *name, StringSet *domains)
{
    const char *old = text_of(element, name);
    const char *rest = strchr(old, ':');
    g_autofree char *domain = domain_of(old);
    unsigned position = 0;
    GTreeNode *node = g_tree_node_first(domains);
    for (; node && !g_str_equal(g_tree_node_key(node), domain); node = g_tree_node_next(node))
        position++;
    g_autofree char *lower = g_ascii_strdown(rest ? rest : "", -1);
    if (node && rest)
        words_set(element->attributes, name, text_format("d%03x%s", position, lower));
}

static bool move_bus_ids(GPtrArray *all, const char *path, GError **error)
{
    g_autoptr(GPtrArray) devices = find_all(all, "pci");
    g_autoptr(StringSet) domains = string_set_new();
    for (guint i = 0; i < devices->len; i++) {
        g_autofree char *domain = domain_of(text_of(devices->pdata[i], "busid"));
        string_set_add(domains, domain);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Element, element, all) {
        if (words_has(element->attributes, "target"))
            move_bus_id(element, "target", domains);
        if (!words_has(element->attributes, "busid"))
            continue;
        g_autofree char *written = g_strdup(text_of(element, "busid"));
        move_bus_id(element, "busid", domains);
        if (!g_hash_table_add(seen, (char *)text_of(element, "busid")))
            return element_fail(element, path, error, "bus id %s is there twice", written);
    }
    return true;
}

/* The highest PCI switch above a GPU's or a network's own device, or NULL. */
static const Element *top_switch(const Element *element)
{
    while (element->parent && !g_str_equal(element->tag, "pci"))
        element = element->parent;
    const Element *top = NULL;
    while ((element = element->parent) && g_str_equal(element->tag, "pci"))
        top = element;
    return top;
}

/* With no peer, whether it has a link to an NVSwitch. */
static bool has_link(const Element *gpu, const Element *peer)
{
    bool found = false;
    FOR_EACH (const Element, link, gpu->children) {
        if (g_str_equal(link->tag, "nvlink"))
            found |= peer ? g_str_equal(text_of(link, "target"), text_of(peer->parent, "busid"))
                          : g_str_equal(text_of(link, "tclass"), PCI_CLASS_NVSWITCH);
    }
    return found;
}

static bool are_linked(const Element *a, const Element *b)
{
    return has_link(a, b) || (has_link(a, NULL) && has_link(b, NULL));
}

static bool read_gpus(const GPtrArray *gpus, const char *path, Machine *machine, GError **error)
{
    g_autoptr(GString) bus_ids = g_string_new(NULL);
    machine->gpus = (int)gpus->len;
    machine->sm = number_of(gpus->pdata[0], "sm");
    for (guint i = 0; i < gpus->len; i++) {
        Element *gpu = gpus->pdata[i];
        if (i == MAX_VISIBLE_GPUS)
            return element_fail(gpu, path, error, "a node has at most %d GPUs", MAX_VISIBLE_GPUS);
        if (number_of(gpu, "sm") != machine->sm)
            return element_fail(gpu, path, error, "this GPU is not sm %d, as the first is",
                                machine->sm);
        if (gpu->parent->children->len > 1)
            return element_fail(gpu, path, error, "a <%s> must be alone in its <pci>", gpu->tag);
        if (has_link(gpu, gpu))
            return element_fail(gpu, path, error,
                                "this <%s> has an NVLink to itself; give that its peer's bus id",
                                gpu->tag);
        words_set_number(gpu->attributes, "dev", i);
        words_set(gpu->parent->attributes, "class", PCI_CLASS_GPU);
        g_string_append_printf(bus_ids, "%s%s", i ? " " : "", text_of(gpu->parent, "busid"));
    }
    machine->bus_ids = g_intern_string(bus_ids->str);
    return true;
}

static void read_links(const GPtrArray *gpus, Machine *machine)
{
    bool all_on_switch = machine->all_on_nvlink = gpus->len > 1;
    for (guint i = 0; i < gpus->len; i++) {
        const Element *gpu = gpus->pdata[i];
        all_on_switch &= has_link(gpu, NULL);
        /* A dump does not say. GeForce cards have neither GPUDirect nor P2P. */
        machine->p2p |= number_of(gpu, "gdr") || gpu->children->len;
        for (guint j = 0; j < i; j++)
            machine->all_on_nvlink &= are_linked(gpu, gpus->pdata[j]);
    }
    if (all_on_switch && machine->sm >= FIRST_SM_WITH_NVLS)
        machine->multicast_bytes = USUAL_MULTICAST_BYTES;
    const Element *first = gpus->pdata[0];
    machine->starts_on_p2p =
        gpus->len > 1 && machine->p2p &&
        (are_linked(first, gpus->pdata[1]) ||
         (top_switch(first) && top_switch(first) == top_switch(gpus->pdata[1])));
}

static bool is_direct(const Element *net, const GPtrArray *gpus)
{
    bool found = false;
    for (guint i = 0; number_of(net, "gdr") && top_switch(net) && i < gpus->len; i++)
        found |= top_switch(gpus->pdata[i]) == top_switch(net) && number_of(gpus->pdata[i], "gdr");
    return found;
}

/* A socket's interface has port 0, and cannot be had here. */
static void read_hcas(GPtrArray *all, const GPtrArray *gpus, Machine *machine)
{
    g_autoptr(GPtrArray) nets = find_all(all, "net");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(nets, compare_devs);
    int direct = 0;
    FOR_EACH (Element, net, nets) {
        if (number_of(net, "port") < 1 || !number_of(net, "net") ||
            !g_hash_table_add(seen, g_strdup(text_of(net, "name")))) {
            g_ptr_array_remove(net->parent->children, net);
            g_ptr_array_remove(all, net);
            continue;
        }
        words_set(net->attributes, "name", text_format(EMULATED_HCA_NAME, machine->hcas++));
        g_tree_remove(net->attributes, "dev");
        g_tree_remove(net->attributes, "net");
        if (g_str_equal(text_of(net, "guid"), "0x0"))
            g_tree_remove(net->attributes, "guid");
        direct += is_direct(net, gpus);
    }
    machine->has_gpudirect = direct && direct == machine->hcas;
}

bool layout_read(GPtrArray *all, const char *path, Machine *machine, GError **error)
{
    Element *system = all->pdata[0];
    g_autoptr(GPtrArray) gpus = find_all(all, "gpu");
    if (!gpus->len)
        return element_fail(system, path, error,
                            "it has no <%s>, so it is at most a hint to NCCL; " ADVICE_TO_DUMP,
                            "gpu");
    g_ptr_array_sort(gpus, compare_devs);
    if (!settle_cpus(system, path, error) || !move_bus_ids(all, path, error) ||
        !read_gpus(gpus, path, machine, error))
        return false;
    read_links(gpus, machine);
    read_hcas(all, gpus, machine);
    if (all->len > MOST_ELEMENTS)
        return element_fail((const Element *)all->pdata[MOST_ELEMENTS], path, error,
                            "NCCL reads no more than %d elements", MOST_ELEMENTS);
    GString *text = g_string_new(NULL);
    dump_write(system, text);
    machine->topology = g_string_free(text, FALSE);
    return true;
}
