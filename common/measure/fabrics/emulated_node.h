/* The node that each rank is shown on the emulated-ib fabric. docs/infiniband.md gives the model.
 */
#pragma once

/* The NCCL_IB_HCA that selects the first `count` emulated HCAs. */
char *emulated_node_selector(int count);

/* The text of NCCL_TOPO_FILE: the rank's real GPU and every emulated HCA under one PCI switch. */
char *emulated_node_topology(const char *gpu_bus_id);
