/*
 * What the stand-in CUDA runtime, NVML and NCCL share. They keep real books and compute true
 * results. Their costs are made up, and unlike real ones on purpose. These variables steer them:
 *
 * STANDIN_GPUS, STANDIN_GPU_MIB, STANDIN_DRIVER: that many GPUs, of that size, with that driver.
 * STANDIN_MIG: one bus id for all.
 * STANDIN_FAULT=KIND:FUNCTION:RANK[:NTH]: fail, oom, crash, exit, hang, leak, fd-leak or host-leak
 *   from that call on. wrong spoils a result, idle skips a graph's work, overlap makes two driver
 *   calls at once, linger holds memory for a moment, plugin logs a setting, plugin-env makes one.
 * STANDIN_WARNING: what a failure logs.
 * STANDIN_ASTRAY: another transport than a twin implies, such as shm, sockets or no-nvls.
 * STANDIN_NVML: absent, container, zero-pids, no-figures, no-totals, mps, late-mps,
 *   hides-neighbour, slow, or signals to raise SIGUSR1 in a reading.
 * STANDIN_NEIGHBOUR: a process on each GPU that is steady, creeping or restless, or allocates once.
 * STANDIN_MOST_HCAS: use no more HCAs than that.
 * STANDIN_ASYNC_ERROR: report that error in the background.
 */
#pragma once

#include "base/quantity.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/types.h>

/* One process's memory on one GPU. */
typedef struct {
    pid_t pid;
    char uuid[16];
    int64_t bytes;
    int64_t managed_bytes; /* which are not in its own figure */
} Account;

#define MAX_ACCOUNTS 4096

/* The PID of the process that STANDIN_NEIGHBOUR puts on every GPU. */
#define NEIGHBOUR_PID 1

/* Each library calls getenv() itself, as the twin takes over only NCCL's. */
static inline const char *standin_text(const char *variable, const char *fallback)
{
    const char *value = getenv(variable);
    return value ? value : fallback;
}

static inline int64_t standin_number(const char *variable, int64_t fallback)
{
    const char *value = getenv(variable);
    return value && *value ? strtoll(value, NULL, 10) : fallback;
}

/* Maps a file in STANDIN_DIR, which starts as zeros and is shared by every process of the test. */
void *standin_map(const char *name, size_t size);

/* Copies out the accounts of the live processes on a GPU, and returns how many there are. */
int books_list(const char uuid[16], Account *accounts);

int64_t books_total(void);
int64_t books_used(const char uuid[16]);
void books_charge(const char uuid[16], int64_t bytes, int64_t managed_bytes);

/* Gives a restless neighbour its chance to allocate. */
void books_stir(void);

/*
 * What STANDIN_FAULT=KIND:FUNCTION:RANK[:NTH] asks of this call. It does not return for crash, exit
 * and hang. It returns any other kind, for the caller to act out, or "".
 */
const char *standin_fault(const char *function);

/*
 * Does some work. Under the recorder, that is inside the stand-in driver's function of this name,
 * which gets the four arguments. With NULL for a name, no call is seen.
 */
typedef int DriverWork(const uint64_t *arguments);
int driver_call(const char *function, const uint64_t arguments[4], DriverWork *work);

/* The name in a worker, and NULL in a job, whose own call to the driver has led here. */
const char *driver_in_worker(const char *function);

/* cudaMalloc(), through that function of the driver's. cudaFree() then uses its opposite. */
int driver_allocate(const char *function, void **memory, size_t size);

bool driver_has_context(void);

/* Whether the current context has paid for printf on the device. */
bool *driver_has_printf(void);

/* What cudaDeviceGetLimit() gives from now on. */
void driver_set_stack(size_t bytes);

/* A function to run on a stream, with data that the stream copies. */
typedef struct {
    void (*function)(void *data);
    void *data;
    size_t size;
    bool is_kernel; /* the user's own, and not NCCL's */
} Work;

struct CUstream_st;

/* Runs it at once, or at each launch of the graph that is being captured. */
void stream_add(struct CUstream_st *stream, Work work);

struct CUgraph_st;

/* Copies the child's work into the parent, and returns that. NULL is a new parent, or no work. */
struct CUgraph_st *graph_add_child(struct CUgraph_st *parent, struct CUgraph_st *child);
