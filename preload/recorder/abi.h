/* The numbers and structs that only the recorder needs. tests/abi holds them to the headers. */
#pragma once

#include "sensors/constants.h"

#include <stddef.h>

enum {
    ABI_CU_POOL_RESERVED_BYTES = 5,
    ABI_CU_CAPTURE_RELAXED = 2,
    ABI_CU_NODE_IS_GRAPH = 4,
    ABI_CU_CHILD_IS_MOVED = 1,
    ABI_CU_ALLOCATION_IS_MANAGED = 2, /* from CUDA 13 */
};

/* CUmemLocation */
typedef struct {
    int type, id;
} Location;

/* The start of both CUmemAllocationProp and CUmemPoolProps. */
typedef struct {
    int type, handle_types;
    Location location;
} MemoryProperties;

/* The start of CUgraphNodeParams, for a node that is a graph. */
typedef struct {
    int type, reserved[3];
    void *child;
    int ownership;
} GraphNode;

/* The start of ncclCollConfig_t. */
typedef struct {
    size_t size;
    unsigned magic, version;
    void *extensions;
    int min_ctas, max_ctas, nvls_ctas, cluster_size;
    const char *algorithms;
    int forces_algorithms, cta_policy;
} CallConfig;
