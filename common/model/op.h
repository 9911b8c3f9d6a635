/* Calls of one collective. Shared with the worker, so free of GLib. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_REDUCESCATTER,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_ALLTOALL, /* by grouped sends and receives, which every release has */
    COLLECTIVE_REDUCE,
    COLLECTIVE_GATHER,
    COLLECTIVE_SCATTER,
    COLLECTIVE_SENDRECV, /* to the next rank, and from the one before */
    COLLECTIVES,
} Collective;

typedef enum {
    TYPE_FLOAT32,
    TYPE_FLOAT64,
    TYPE_FLOAT16,
    TYPE_BFLOAT16,
    TYPE_INT8,
    TYPE_UINT8,
    TYPE_INT32,
    TYPE_UINT32,
    TYPE_INT64,
    TYPE_UINT64,
    TYPES,
} DataType;

typedef struct {
    int64_t bytes; /* the larger of a rank's two buffers, as nccl-tests counts it */
    Collective collective;
    DataType type;
    int comm;
    int calls;
    int group; /* neighbouring ops with the same number, other than 0, are one NCCL group */
    bool in_buffer;
    int buffer; /* if so, it holds both the input and the output */
} Op;

/* What an op takes for its input, and again for its output: at least an element per rank. */
static inline int64_t op_room_bytes(const Op *op, int ranks)
{
    const int64_t alignment = 256;
    int64_t least = (int64_t)ranks * (int64_t)sizeof(double);
    return ((op->bytes > least ? op->bytes : least) + alignment - 1) / alignment * alignment;
}
