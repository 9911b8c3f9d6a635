/*
 * What the recorder and the reader of its files agree on. docs/formats.md has the format. Free
 * of GLib.
 */
#pragma once

#include "base/quantity.h"

#include <stdbool.h>
#include <string.h>

/*
 * The library's folder, from that of the programs. It is both preloaded and named in LD_AUDIT. Its
 * name has no "nccl", as DeepEP would take it for a second NCCL and refuse to load.
 */
#define RECORDER_DIR "preload/recorder"
#define RECORDER_LIBRARY "libgpumem-recorder.so"
#define RECORDER_FOLDER "NCCLMEM_RECORD_DIR" /* where to write */

/* The path for NCCL's dump of its node. It is set only if a launcher's ranks are all recorded. */
#define RECORDER_TOPOLOGY "NCCLMEM_RECORD_TOPOLOGY"
#define RECORDING_TOPOLOGY_FILE "machine.xml"

/*
 * Set for a worker whose steps are explained, to the path of its NCCL or to "". The recorder then
 * waits for every reading, and keeps each size apart. The worker calls the function after each
 * step, with its own PID in NVML's list.
 */
#define RECORDER_STEPS "NCCLMEM_RECORD_STEPS"
#define RECORDER_MARK "gpumem_recorder_mark"
typedef void RecorderMark(int64_t nvml_pid);

/* With an auditor, glibc needs this much more room for thread-local variables, as jemalloc has. */
#define RECORDER_TLS_BYTES 65536

#define RECORDING_HEADER "ncclmem recording "
#define RECORDING_VERSION 2
#define RECORDING_SUFFIX ".rec"
#define RECORDING_STOPPED_SUFFIX ".stopped.rec" /* the process went on without its recorder */

/* Beside the processes' files. */
#define RECORDING_JOB_FILE "job.txt"
#define RECORDING_LOADED_FILE "loaded" /* some process has loaded the recorder */
#define RECORDING_LOST_FILE "lost"     /* some process that used CUDA has no file */

/* The first is a key file with this one group. */
#define RECORDING_JOB_GROUP "job"
#define RECORDING_TOKEN_KEY "token"     /* the same for the tasks of one launch, or "" */
#define RECORDING_MACHINE_KEY "machine" /* of the twin, if the job ran on one */

/* Of one process. */
#define RECORDING_MAX_BYTES (256 * MIB)
#define RECORDING_MAX_COMMS 4096
#define RECORDING_MAX_ACCOUNTS 262144
#define RECORDING_MAX_CHANGES 8192 /* of accounts, in one line */
#define RECORDING_MAX_LIBRARIES 4096
#define RECORDING_MAX_PYTHON_FRAMES 262143 /* distinct ones, with their callers; a mask of bits */
#define RECORDING_MAX_PYTHON_DEPTH                                                                 \
    256                           /* half from a thread, and half from the one that it works for */
#define RECORDING_MAX_FRAMES 20   /* of one call site */
#define RECORDING_MAX_CALLS 16384 /* distinct calls, groups and captures */
#define RECORDING_MAX_ENTRIES 10000 /* in one group or capture */

/* In a capture, this stands for the job's own kernels. */
#define RECORDING_COMPUTE 0

/* Who can hold memory: the constant, its word in a file, and its title. */
#define OWNER_TABLE(X)                                                                             \
    X(OWNER_CONTEXT, "context", "CUDA context and streams")                                        \
    X(OWNER_CODE, "code", "kernel code and stack")                                                 \
    X(OWNER_ALLOCATOR, "allocator", "framework's allocator")                                       \
    X(OWNER_NCCL, "nccl", "NCCL")                                                                  \
    X(OWNER_NVSHMEM, "nvshmem", "NVSHMEM")                                                         \
    X(OWNER_MATH, "math", "cuBLAS and cuDNN")                                                      \
    X(OWNER_GRAPHS, "graphs", "CUDA graphs")                                                       \
    X(OWNER_OTHER, "other", "other libraries")                                                     \
    X(OWNER_IMPORTED, "imported", "memory imported from other processes")                          \
    X(OWNER_HELPERS, "helpers", "helper processes")                                                \
    X(OWNER_UNATTRIBUTED, "unattributed", "unattributed")                                          \
    X(OWNER_TENSORS, "tensors", "live tensors")                                                    \
    X(OWNER_MANAGED, "managed", "managed memory")                                                  \
    X(OWNER_PINNED, "pinned", "pinned host memory")                                                \
    X(OWNER_HOST, "host", "other host memory")

#define OWNER_CONSTANT(constant, word, title) constant,
typedef enum { OWNER_TABLE(OWNER_CONSTANT) OWNERS } Owner;

#define OWNER_WORD(constant, word, title) word,
static const char *const owner_words[OWNERS + 1] = {OWNER_TABLE(OWNER_WORD) NULL};

/* The names under OWNER_HOST. The last has what has changed since the others were read. */
enum { HOST_HEAP, HOST_FREE_HEAP, HOST_MAPPINGS, HOST_HELPERS, HOST_UNREAD, HOST_KINDS };
static const char *const host_kinds[HOST_KINDS] = {"heap in use", "free heap", "other mappings",
                                                   "helpers", ""};

/* Whether it adds to the total on the GPU. Tensors are a part of their allocator's memory. */
static inline bool owner_is_on_gpu(Owner owner)
{
    return owner < OWNER_TENSORS;
}

/* The one allocator whose tensors are followed. */
#define TENSORS_ALLOCATOR "PyTorch"

static inline bool owner_holds_tensors(Owner owner, const char *name)
{
    return owner == OWNER_ALLOCATOR && strcmp(name, TENSORS_ALLOCATOR) == 0;
}

/* Whether it has no allocation call, and is what NVML's figure gains beyond those. */
static inline bool owner_is_measured(Owner owner)
{
    return owner == OWNER_CONTEXT || owner == OWNER_CODE || owner == OWNER_GRAPHS ||
           owner == OWNER_IMPORTED || owner == OWNER_UNATTRIBUTED;
}

/* Whether the names of its functions tell what its memory is for. */
static inline bool owner_has_causes(Owner owner)
{
    return owner == OWNER_NCCL || owner == OWNER_NVSHMEM;
}

/* Rounded up to that many significant bits. */
static inline uint64_t count_rounded_up(uint64_t count, int bits)
{
    uint64_t unit = 1;
    while (count / unit >> bits)
        unit *= 2;
    return (count + unit - 1) / unit * unit;
}

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    /* clang-tidy cannot take a number apart into its bytes. */
    for (size_t i = 0; i < length; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult) */
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* A line starts with this, as four hex digits, and a space. `text` is the rest of it. */
static inline unsigned recording_check(const char *text, size_t length)
{
    uint64_t hash = hash_bytes(HASH_START, text, length);
    return (hash ^ hash >> 32) & 0xffff;
}

#define RECORDING_CHECK_LENGTH 5
