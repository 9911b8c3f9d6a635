/* What the supervisor agrees on with the emulated HCA and with the twin. Free of GLib. */
#pragma once

#include <stdbool.h>

/* The library's folder, from that of the programs, and its name, the one that NCCL opens. */
#define EMULATION_DIR "preload/emulated-hca"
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

/* The twin's library, which is both preloaded and named in LD_AUDIT. */
#define TWIN_DIR "preload/twin"
#define TWIN_LIBRARY "libgpumem-twin.so"

/* Its settings. One that is a truth is "0" or "1". */
#define TWIN_NCCL "NCCLMEM_TWIN_NCCL" /* the only library that is shown it; unset for any NCCL */
#define TWIN_BUS_IDS "NCCLMEM_TWIN_BUS_IDS" /* of the described GPUs, with spaces between */
#define TWIN_GPU "NCCLMEM_TWIN_GPU"         /* this process's, from 0; unset for its rank */
#define TWIN_SM "NCCLMEM_TWIN_SM"           /* their compute capability: 90 */
#define TWIN_P2P "NCCLMEM_TWIN_P2P"
#define TWIN_MULTICAST_BYTES "NCCLMEM_TWIN_MULTICAST_BYTES" /* its granularity; 0 for none */
#define TWIN_SKIPS_KERNELS "NCCLMEM_TWIN_SKIPS_KERNELS"     /* only then does multicast work */
#define TWIN_ABORTS "NCCLMEM_TWIN_ABORTS"                   /* in place of ncclCommDestroy */

/* Before a variable's name: what NCCL gets for that one, whatever a job has set. */
#define TWIN_IMPOSES "NCCLMEM_TWIN_IMPOSES_"

/*
 * Whether NCCL may be told the described compute capability. It sizes its kernels' shared memory by
 * that, alike from sm 80 to 119, and from 90 it launches them in clusters. They run on the real
 * GPU.
 */
static inline bool twin_tells_sm(int described, int real)
{
    return described >= 80 && described < 120 && real >= (described < 90 ? 80 : 90) && real < 120;
}
