/* What the supervisor and the emulated HCA library agree on. Free of GLib. */
#pragma once

/* The library's folder, from that of the programs, and its name, which is the one that NCCL opens.
 */
#define EMULATION_DIR "tools/preload/emulated-hca"
#define EMULATION_LIBRARY "libibverbs.so"

/* It always offers this many. NCCL_IB_HCA chooses among them, as on a real node. */
#define EMULATED_HCAS 16
#define EMULATED_HCA_NAME "mlx5_%d"

/* On a PCI domain that no real machine has. NCCL takes a bus number to be one adapter. */
#define EMULATED_HCA_BUS_ID "eeee:%02x:00.0"
#define EMULATED_HCA_BUS(index) (0x10 + (index))

/* Its settings, as variables in the worker's environment. */
#define EMULATION_FABRIC "NCCLMEM_HCA_FABRIC"       /* processes with the same value are cabled */
#define EMULATION_NODE "NCCLMEM_HCA_NODE"           /* from 0, and different for each of those */
#define EMULATION_LINK_RATE "NCCLMEM_HCA_LINK_RATE" /* Gb/s */
#define EMULATION_GPUDIRECT "NCCLMEM_HCA_GPUDIRECT" /* "on" or "off" */
