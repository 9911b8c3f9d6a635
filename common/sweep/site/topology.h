/* Where this node's GPUs and HCAs are, according to hwloc. */
#pragma once

#include "base/error.h"

#include <hwloc.h>

/* How far apart two PCI devices are. */
typedef enum {
    DISTANCE_SWITCH,
    DISTANCE_HOST_BRIDGE,
    DISTANCE_PACKAGE,
    DISTANCE_MACHINE,
    DISTANCE_UNKNOWN,
} Distance;

/* Loads the topology with its PCI devices. Free it with hwloc_topology_destroy(). */
hwloc_topology_t topology_load(GError **error);

Distance topology_distance(hwloc_topology_t topology, const char *bus_id, const char *other_bus_id);

/*
 * Narrows `cpus`, the job's, to those next to the device. It is left as it is when the job has none
 * of them, or hwloc does not know the device.
 */
void topology_keep_local_cpus(hwloc_topology_t topology, const char *bus_id, hwloc_bitmap_t cpus);
