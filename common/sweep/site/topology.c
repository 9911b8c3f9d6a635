#include "sweep/site/topology.h"

#include <errno.h>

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

Distance topology_distance(hwloc_topology_t topology, const char *bus_id, const char *other_bus_id)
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
