#include "sweep/site/hca.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *read_attribute(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static void read_bus_id(const char *device_dir, Hca *hca)
{
    g_autofree char *link = g_build_filename(device_dir, "device", NULL);
    g_autofree char *target = g_file_read_link(link, NULL);
    g_autofree char *name = target ? g_path_get_basename(target) : NULL;
    if (name && g_pattern_match_simple("*:??:??.?", name))
        g_strlcpy(hca->bus_id, name, sizeof hca->bus_id);
}

/* iWARP and AWS's EFA are listed here too, but NCCL's IB transport cannot use them. */
static bool is_channel_adapter(const char *device_dir)
{
    g_autofree char *type = read_attribute(device_dir, "node_type");
    return !*type || g_str_has_suffix(type, " CA");
}

static void add_active_ports(const char *class_dir, const char *name, GArray *hcas)
{
    g_autofree char *device_dir = g_build_filename(class_dir, name, NULL);
    g_autofree char *ports_dir = g_build_filename(device_dir, "ports", NULL);
    g_autoptr(GDir) ports = is_channel_adapter(device_dir) ? g_dir_open(ports_dir, 0, NULL) : NULL;
    for (const char *port = NULL; ports && (port = g_dir_read_name(ports));) {
        g_autofree char *port_dir = g_build_filename(ports_dir, port, NULL);
        g_autofree char *state = read_attribute(port_dir, "state");
        g_autofree char *layer = read_attribute(port_dir, "link_layer");
        g_autofree char *rate = read_attribute(port_dir, "rate");
        Hca hca = {
            .port = (int)strtol(port, NULL, 10),
            .is_roce = g_str_equal(layer, "Ethernet"),
            .rate_gbps = g_ascii_strtod(rate, NULL),
        };
        if (!g_str_has_suffix(state, " ACTIVE") ||
            (!hca.is_roce && !g_str_equal(layer, "InfiniBand")))
            continue;
        g_strlcpy(hca.name, name, sizeof hca.name);
        read_bus_id(device_dir, &hca);
        g_array_append_val(hcas, hca);
    }
}

static int compare_names(gconstpointer left, gconstpointer right)
{
    const Hca *a = left;
    const Hca *b = right;
    int order = strverscmp(a->name, b->name);
    return order ? order : a->port - b->port;
}

GArray *hcas_discover_here(void)
{
    /* A machine that was captured for hwloc is read from the same place. */
    const char *root = g_getenv("HWLOC_FSROOT");
    GArray *hcas = g_array_new(FALSE, FALSE, sizeof(Hca));
    g_autofree char *class_dir = g_build_filename(root ? root : "/", "sys/class/infiniband", NULL);
    g_autoptr(GDir) devices = g_dir_open(class_dir, 0, NULL);
    for (const char *name = NULL; devices && (name = g_dir_read_name(devices));)
        add_active_ports(class_dir, name, hcas);
    g_array_sort(hcas, compare_names);
    return hcas;
}

hwloc_topology_t topology_load(GError **error)
{
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) == 0) {
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_BRIDGE, HWLOC_TYPE_FILTER_KEEP_ALL);
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
        if (hwloc_topology_load(topology) == 0)
            return topology;
    }
    error_set(error, EXIT_CANNOT_MEASURE, "hwloc cannot read this machine: %s", g_strerror(errno));
    if (topology)
        hwloc_topology_destroy(topology);
    return NULL;
}

/* How far apart two PCI devices are. */
typedef enum {
    DISTANCE_SWITCH,
    DISTANCE_HOST_BRIDGE,
    DISTANCE_PACKAGE,
    DISTANCE_MACHINE,
    DISTANCE_UNKNOWN,
} Distance;

/* hwloc's own helper compares depths, which I/O objects do not have. */
static hwloc_obj_t common_ancestor(hwloc_obj_t a, hwloc_obj_t b)
{
    for (; a; a = a->parent) {
        for (hwloc_obj_t above_b = b; above_b; above_b = above_b->parent) {
            if (above_b == a)
                return a;
        }
    }
    return NULL;
}

static Distance topology_distance(hwloc_topology_t topology, const char *bus_id,
                                  const char *other_bus_id)
{
    hwloc_obj_t common = common_ancestor(hwloc_get_pcidev_by_busidstring(topology, bus_id),
                                         hwloc_get_pcidev_by_busidstring(topology, other_bus_id));
    if (!common)
        return DISTANCE_UNKNOWN;
    if (!hwloc_obj_type_is_io(common->type))
        return common->type == HWLOC_OBJ_MACHINE ? DISTANCE_MACHINE : DISTANCE_PACKAGE;
    bool is_host_bridge = common->type == HWLOC_OBJ_BRIDGE &&
                          common->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_HOST;
    return is_host_bridge ? DISTANCE_HOST_BRIDGE : DISTANCE_SWITCH;
}

void topology_keep_local_cpus(hwloc_topology_t topology, const char *bus_id, hwloc_bitmap_t cpus)
{
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology, bus_id);
    if (!device)
        return;
    hwloc_const_cpuset_t local = hwloc_get_non_io_ancestor_obj(topology, device)->cpuset;
    if (hwloc_bitmap_intersects(cpus, local))
        hwloc_bitmap_and(cpus, cpus, local);
}

/* What makes one candidate better than another: lower is better, and earlier counts for more. */
enum { BY_DISTANCE, BY_RATE, BY_GPU_LOAD, BY_SPREAD, CRITERIA };

typedef struct {
    double cost[CRITERIA];
    int gpu; /* the one that it would serve */
} Score;

static bool is_better(const Score *a, const Score *b)
{
    for (int i = 0; i < CRITERIA; i++) {
        if (a->cost[i] != b->cost[i])
            return a->cost[i] < b->cost[i];
    }
    return false;
}

/* `served` has, for each of the GPUs, how many of the `chosen` HCAs serve it. */
static Score score_of(const Hca *hca, hwloc_topology_t topology, const char *const *gpus,
                      const int *served, const GArray *chosen)
{
    Score best = {.cost[BY_DISTANCE] = DISTANCE_UNKNOWN + 1};
    for (int gpu = 0; gpus[gpu]; gpu++) {
        Score score = {.gpu = gpu};
        score.cost[BY_DISTANCE] = topology_distance(topology, hca->bus_id, gpus[gpu]);
        score.cost[BY_GPU_LOAD] = served[gpu];
        if (is_better(&score, &best))
            best = score;
    }
    best.cost[BY_RATE] = -hca->rate_gbps;
    for (guint i = 0; i < chosen->len; i++)
        best.cost[BY_SPREAD] -=
            (double)topology_distance(topology, hca->bus_id, g_array_index(chosen, Hca, i).bus_id);
    return best;
}

/* The link layer with the more bandwidth is taken to be the compute network. */
static bool roce_dominates(const GArray *hcas)
{
    double balance = 0;
    FOR_EACH_IN (const Hca, hca, hcas)
        balance += hca->is_roce ? hca->rate_gbps : -hca->rate_gbps;
    return balance > 0;
}

/* The grammar is [^][=]NAME[:PORT],... Without the "=", a name is a prefix. */
static bool is_allowed(const Hca *hca, const char *list)
{
    bool excludes = *list == '^';
    bool is_exact = list[excludes] == '=';
    g_auto(GStrv) entries = g_strsplit(list + excludes + is_exact, ",", -1);
    bool is_empty = true;
    bool matches = false;
    for (char **entry = entries; *entry; entry++) {
        size_t length = strcspn(*entry, ":");
        const char *port = *entry + length + ((*entry)[length] == ':');
        is_empty &= !length;
        matches |= length && strncmp(hca->name, *entry, length) == 0 &&
                   (!is_exact || !hca->name[length]) &&
                   (!g_ascii_isdigit(*port) || strtol(port, NULL, 10) == hca->port);
    }
    return (matches || is_empty) != excludes;
}

void hcas_keep_usable(GArray *hcas, const char *allowed)
{
    for (guint i = hcas->len; allowed && i-- > 0;) {
        if (!is_allowed(&g_array_index(hcas, Hca, i), allowed))
            g_array_remove_index(hcas, i);
    }
    bool keeps_roce = roce_dominates(hcas);
    for (guint i = hcas->len; i-- > 0;) {
        if (g_array_index(hcas, Hca, i).is_roce != keeps_roce)
            g_array_remove_index(hcas, i);
    }
}

void hcas_rank(GArray *hcas, hwloc_topology_t topology, const char *const *gpus)
{
    g_autoptr(GArray) left = g_array_copy(hcas);
    g_array_sort(left, compare_names);
    g_autofree int *served = g_new0(int, g_strv_length((char **)gpus) + 1);
    g_array_set_size(hcas, 0);
    while (left->len) {
        guint winner = 0;
        Score best = {0};
        for (guint i = 0; i < left->len; i++) {
            Score score = score_of(&g_array_index(left, Hca, i), topology, gpus, served, hcas);
            if (!i || is_better(&score, &best)) {
                best = score;
                winner = i;
            }
        }
        served[best.gpu]++;
        g_array_append_val(hcas, g_array_index(left, Hca, winner));
        g_array_remove_index(left, winner);
    }
}

char *hcas_selector(const GArray *hcas, int count)
{
    /* Without the "=", names are prefixes, and mlx5_1 selects mlx5_10 as well. */
    GString *selector = g_string_new("=");
    for (guint i = 0; i < MIN(hcas->len, (guint)count); i++) {
        const Hca *hca = &g_array_index(hcas, Hca, i);
        g_string_append_printf(selector, "%s%s:%d", i ? "," : "", hca->name, hca->port);
    }
    return g_string_free(selector, FALSE);
}
