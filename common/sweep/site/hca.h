/* This node's InfiniBand and RoCE adapters, and the choice of some of them for NCCL_IB_HCA. */
#pragma once

#include "base/each.h"
#include "base/error.h"
#include "model/gpu.h"

#include <hwloc.h>

/* One active port. NCCL treats each as a device of its own, and so do we. */
typedef struct {
    char name[64];
    int port;
    char bus_id[BUS_ID_SIZE]; /* empty for a device that is not on PCI */
    bool is_roce;
    double rate_gbps;
} Hca;

/* The active ports under /sys/class/infiniband, in natural order of name and port. */
GArray *hcas_discover_here(void);

/* Keeps those that a value of NCCL_IB_HCA, or NULL, allows. NCCL cannot mix link layers, so of
 * those it keeps the layer with more bandwidth. */
void hcas_keep_usable(GArray *hcas, const char *allowed);

/*
 * Sorts `hcas` so that the first N are the N to use with these GPUs (bus ids, NULL-terminated):
 * nearest to them, fastest, and spread over the GPUs and the machine.
 */
void hcas_rank(GArray *hcas, hwloc_topology_t topology, const char *const *gpus);

/* The NCCL_IB_HCA that selects exactly the first `count`, or all when there are fewer. */
char *hcas_selector(const GArray *hcas, int count);

/* Loads the topology with its PCI devices. Free it with hwloc_topology_destroy(). */
hwloc_topology_t topology_load(GError **error);

/*
 * Narrows `cpus`, the job's, to those next to the device. It is left as it is when the job has none
 * of them, or hwloc does not know the device.
 */
void topology_keep_local_cpus(hwloc_topology_t topology, const char *bus_id, hwloc_bitmap_t cpus);
