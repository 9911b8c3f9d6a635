/* What NCCL is shown of the machine, and the parameters that go with that. */
#pragma once

#include "model/param.h"

/* Every benchmark of NCCL takes these. The list ends with an empty entry. */
enum { PARAM_HCAS, PARAM_HCA_LIST, PARAM_LINK_RATE, PARAM_GPUDIRECT, FABRIC_PARAMS };
extern const Param fabric_params[];

#define TAKES_HCAS (1U << PARAM_HCAS | 1U << PARAM_HCA_LIST)
#define TAKES_LINKS (1U << PARAM_LINK_RATE | 1U << PARAM_GPUDIRECT)

/* What NCCL takes for one node. */
typedef enum {
    NODE_IS_MACHINE,
    NODE_IS_RANK,
    NODE_IS_DESCRIBED, /* some neighbouring ranks. All of the case's share one real GPU. */
} NodeKind;

typedef struct {
    const char *name;
    NodeKind node;
    unsigned params;     /* a bit for each of fabric_params that it takes */
    int emulated_hcas;   /* how many a node has unless the case says; 0 leaves it to the node */
    bool is_timed;       /* timings over it say something about the machine */
    bool spans_machines; /* its ranks can be on several real ones */
    bool runs_nvshmem;
    const char *modelled; /* a word for its figures, or NULL when the hardware is real */
    const char *caveat;   /* then also a sentence, which every answer has */
    const char *advice;   /* the doctor's, when a case fails on it */
} FabricInfo;

/* Every fabric: its constant, and each field of its FabricInfo. One left out fails the build. */
/* clang-format off */
#define FABRIC_TABLE(X) \
    X(FABRIC_NATIVE, "native", NODE_IS_MACHINE, TAKES_HCAS, 0, true, true, true, \
      NULL, NULL, "If nccl-tests fails here too, the fault is the machine's.") \
    X(FABRIC_SOCKET, "socket", NODE_IS_RANK, 0, 0, false, true, false, \
      NULL, NULL, "Set NCCL_SOCKET_IFNAME to an interface that every node has and reaches.") \
    X(FABRIC_IB, "ib", NODE_IS_RANK, TAKES_HCAS, 0, true, true, false, NULL, NULL, \
      "Check that libibverbs is installed, and that /dev/infiniband can be opened.") \
    X(FABRIC_EMULATED_IB, "emulated-ib", NODE_IS_RANK, TAKES_HCAS | TAKES_LINKS, \
      USUAL_HCAS, false, false, false, "emulated", \
      "The HCAs are emulated: real allocations by NCCL on a modelled node, and no timings.", \
      "Try another release with --nccl.") \
    X(FABRIC_TWIN, "twin", NODE_IS_DESCRIBED, TAKES_HCAS, 0, false, false, false, "modelled", \
      "Simulated topology, real NCCL allocations, made on one GPU. " \
      "Time, SHARP and multi-node NVLink are not modelled.", \
      "The twin needs an NCCL with its own CUDA runtime linked in, as NVIDIA's builds have.")
/* clang-format on */

/* Those of a usual 8-GPU server. */
#define USUAL_HCAS 8

#define FABRIC_CONSTANT(constant, ...) constant,
typedef enum { FABRIC_AUTO, FABRIC_TABLE(FABRIC_CONSTANT) FABRICS } Fabric;

/* `auto` takes every parameter, as it may turn out to be any fabric. */
extern const FabricInfo fabrics[FABRICS];
extern const char *const fabric_names[]; /* NULL-terminated */

/* By its name in a result file. One that this release does not know has the traits of `auto`. */
const FabricInfo *fabric_named(const char *name);

static inline bool fabric_takes(Fabric fabric, int param)
{
    return fabrics[fabric].params & 1U << param;
}
