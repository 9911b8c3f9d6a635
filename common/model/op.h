/* One entry of the work that a step puts on its stream. Shared with the worker, so free of GLib. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OP_COLLECTIVE,
    OP_SEND,    /* one transfer, both ends */
    OP_COMPUTE, /* a tiny kernel */
    OP_ALLOC,   /* stream-ordered, in a capture */
    OP_FREE,    /* likewise */
} OpKind;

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

/* Every data type: its constant, its name, and its TypeInfo in sensors/types.h. */
#define TYPE_TABLE(X)                                                                              \
    X(TYPE_FLOAT32, "float32", ABI_NCCL_FLOAT32, 4, 23, 127)                                       \
    X(TYPE_FLOAT64, "float64", ABI_NCCL_FLOAT64, 8, 52, 1023)                                      \
    X(TYPE_FLOAT16, "float16", ABI_NCCL_FLOAT16, 2, 10, 15)                                        \
    X(TYPE_BFLOAT16, "bfloat16", ABI_NCCL_BFLOAT16, 2, 7, 127)                                     \
    X(TYPE_INT8, "int8", ABI_NCCL_INT8, 1, 0, 0)                                                   \
    X(TYPE_UINT8, "uint8", ABI_NCCL_UINT8, 1, 0, 0)                                                \
    X(TYPE_INT32, "int32", ABI_NCCL_INT32, 4, 0, 0)                                                \
    X(TYPE_UINT32, "uint32", ABI_NCCL_UINT32, 4, 0, 0)                                             \
    X(TYPE_INT64, "int64", ABI_NCCL_INT64, 8, 0, 0)                                                \
    X(TYPE_UINT64, "uint64", ABI_NCCL_UINT64, 8, 0, 0)                                             \
    X(TYPE_FLOAT8_E4M3, "float8_e4m3", ABI_NCCL_FLOAT8_E4M3, 1, 3, 7)                              \
    X(TYPE_FLOAT8_E5M2, "float8_e5m2", ABI_NCCL_FLOAT8_E5M2, 1, 2, 15)

#define TYPE_CONSTANT(constant, ...) constant,
typedef enum { TYPE_TABLE(TYPE_CONSTANT) TYPES } DataType;

/* These have NCCL's own numbers. */
typedef enum {
    REDUCTION_SUM,
    REDUCTION_PROD,
    REDUCTION_MAX,
    REDUCTION_MIN,
    REDUCTION_AVG,
    REDUCTIONS,
} Reduction;

/* It has no padding, so that ops can be compared as bytes. */
typedef struct {
    int64_t bytes; /* the larger of a rank's two buffers, as nccl-tests counts it */
    OpKind kind;
    Collective collective;
    DataType type;
    Reduction reduction;
    int comm;
    int root, to; /* ranks of the communicator. A send is from its root. */
    int calls;
    int group; /* neighbouring ops with the same number, other than 0, are one NCCL group */
    int in_buffer;
    int buffer; /* if so, it holds both the input and the output. OP_FREE: its step's nth op */

    /* Set by the plan. Ops of a step that are alike share their room, and are checked as one. */
    int shared_calls; /* of them all, in the first; 0 in the others */
    int64_t offset;   /* of that room in the scratch buffers */
} Op;

static inline bool op_communicates(const Op *op)
{
    return op->kind == OP_COLLECTIVE || op->kind == OP_SEND;
}

static inline bool op_reduces(const Op *op)
{
    return op->kind == OP_COLLECTIVE &&
           (op->collective == COLLECTIVE_ALLREDUCE || op->collective == COLLECTIVE_REDUCESCATTER ||
            op->collective == COLLECTIVE_REDUCE);
}

/* What an op takes for its input, and again for its output: at least an element per rank. */
static inline int64_t op_room_bytes(const Op *op, int ranks)
{
    const int64_t alignment = 256;
    int64_t least = (int64_t)ranks * (int64_t)sizeof(double);
    return ((op->bytes > least ? op->bytes : least) + alignment - 1) / alignment * alignment;
}
