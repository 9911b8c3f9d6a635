/* The part of the ABI of NVSHMEM 3's host library that we use. */
#pragma once

#include "sensors/nccl.h"

/* Each of NVSHMEM's structures starts with its version and size. */
#define NVSHMEM_VERSION_OF(type) ((1 << 16) + (int)sizeof(type))

#define NVSHMEM_INIT_WITH_UNIQUE_ID (1U << 3)

typedef struct {
    int version;
    const UniqueId *id;
    int rank, ranks;
} NvshmemIdArgs;

typedef struct {
    int version;
    NvshmemIdArgs id_args;
    char padding[96];
} NvshmemInitArgs;

typedef struct {
    int version;
    void *mpi_comm;
    NvshmemInitArgs args;
} NvshmemInitAttr;

typedef struct {
    int (*get_unique_id)(UniqueId *id);
    int (*init)(unsigned flags, NvshmemInitAttr *attr);
    void (*finalize)(void);
    int (*count_pes)(void);
    void *(*allocate)(size_t bytes);
    void (*release)(void *memory);
} Nvshmem;
