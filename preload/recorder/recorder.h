/*
 * Follows a job's calls to the CUDA driver and to NCCL from inside its process, and writes who
 * holds its memory. docs/recordings.md says how that is worked out.
 *
 * Nothing here may harm the job. Every call goes on to the real function with its own arguments,
 * no lock is held meanwhile, and an error of ours only ends the recording. A call that comes while
 * its thread is in the recorder, from a signal handler or from a shim, passes straight through.
 *
 * The driver's API has no handle for the library itself, so each file keeps its state in statics.
 * A function that is marked "locked" needs recorder_lock() held.
 */
#pragma once

#include "abi.h"
#include "binder.h"
#include "model/gpu.h"
#include "model/recording.h"
#include "sensors/constants.h"
#include "sensors/nvml.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>

/* bindings.c */

/* An argument or a result. No function of the driver's or of NCCL's has one that is a float. */
typedef union {
    uint64_t number;
    int integer;
    void *pointer;
} Word;

/* Enough for six registers and an ncclUniqueId, which is passed by value. */
#define CALL_WORDS 22

typedef struct {
    Function real;
    const char *name; /* only NCCL's functions have one */
    Word args[CALL_WORDS];
    va_list *rest;       /* all but the first again, for a function that has a struct among them */
    Word *second_result; /* a small struct, such as an ncclTeam_t, comes back in two registers */
    bool is_recorded;    /* its thread was not in the recorder before */
} Call;

/* What every hook's function is. It must return what call_real() did. */
typedef Word Handler(const Call *call);

/* The name is without a suffix such as "_v2". A NULL handler leaves the function alone. */
#define HOOK(name, handler)                                                                        \
    {                                                                                              \
        name, (Function) _Generic(handler, Handler * : (handler), void * : 0), NULL                \
    }

Word call_real(const Call *call);

/* From now on, this thread's calls pass straight through. */
void bindings_ignore_thread(void);

/* Whether a function was left alone because there was no room for its hook. */
bool bindings_have_overflowed(void);

extern const Hook libc_hooks[], context_hooks[], kernel_hooks[], memory_hooks[], vmm_hooks[],
    pool_hooks[], graph_hooks[], call_hooks[], comm_hooks[];

const Hook *nccl_hook_named(const char *name);

/* bypasses.c. Notes NCCL's functions that a library has bound past our hooks. It takes the lock. */
void bypasses_note(void);

/* process.c */

/* Starts the recording at its first call. Returns whether it is on. */
bool recorder_start(void);
bool recorder_is_on(void);

/* Ends it, and says why on stderr. */
void recorder_give_up(const char *why);

/* Since the recording started. */
int64_t recorder_time_us(void);

/* How often the job has launched a kernel that it had launched before, alone or in a graph. */
extern atomic_int_least64_t recorder_work;

/* locks.c. No signal is delivered to a thread that holds a lock. */

void signals_block(sigset_t *before);
void lock_take(pthread_mutex_t *lock);
void lock_release(pthread_mutex_t *lock);
void recorder_lock(void);
void recorder_unlock(void);

/* folder.c */

/* "" if the process is not to be recorded. */
const char *folder_path(void);

/* Says on stderr and in the folder that this process has no recording. */
void folder_mark_lost(const char *why);

/* settings.c: the job's variables for NCCL, NVSHMEM and CUDA. Both are locked. */

void settings_write_before_init(void);

/* Call it once a communicator is ready, when NCCL's threads no longer change them. */
void settings_write_after_init(void);

/* threads.c */

Handler thread_create;

/* journal.c: the file. All are locked, and a line is written when it ends. */

/* Returns 0 or an errno. */
int journal_open(const char *folder);
void journal_close(void);

/* Lets a reader know that the rest of the process's life is missing. It needs no lock. */
void journal_abandon(void);

void journal_add(const char *format, ...) __attribute__((format(printf, 1, 2)));
void journal_add_text(const char *text);
void journal_end(void);

/* Says once that the recording lacks something. It takes the lock. */
void journal_note(const char *kind, const char *name);
void journal_note_locked(const char *kind, const char *name);

/* map.c: structs by their first member, a uint64_t. All are locked. */

typedef struct {
    void *root;
} Map;

void *map_find(const Map *map, uint64_t key);

/* The one that is there, or else a new one of zeros. NULL when the heap is full. */
void *map_add(Map *map, uint64_t key, size_t size);
void map_remove(Map *map, void *entry);

/* NULL if it is empty. */
void *map_any(const Map *map);

/* driver.c */

/* The driver's own functions, which are not followed. Any of them can be NULL. */
typedef struct {
    int (*CtxGetDevice)(int *device);
    int (*CtxPushCurrent)(void *context);
    int (*CtxPopCurrent)(void **context);
    int (*DeviceGetUuid)(unsigned char *uuid, int device);
    int (*DeviceGetMemPool)(void **pool, int device);
    int (*MemAlloc)(void **address, size_t bytes);
    int (*MemFree)(void *address);
    int (*MemPoolGetAttribute)(void *pool, int attribute, uint64_t *value);
    int (*StreamIsCapturing)(void *stream, int *status);
    int (*ThreadExchangeStreamCaptureMode)(int *mode);
} Driver;

const Driver *driver(void);
const Nvml *driver_nvml(void);

/* gpus.c: what NVML says of each GPU, and so the memory that no call allocates. */

#define NO_GPU (-1)

/* The device of this thread's context, or NO_GPU. */
int gpu_current(void);

/* The same where the process has several, and else 0 at no cost. */
int gpu_current_of_several(void);

/* Makes the call, and charges `owner` with what it moved that no allocation accounts for. */
Word gpu_measure(const Call *call, Owner owner);

/* These go round an allocation or a free and its bookkeeping, so that no reading falls between. */
void gpus_begin_change(void);
void gpus_end_change(void);

/* If the result says that memory ran out, notes who asked for how much. */
void gpu_check_result(Word result, int gpu, int account, int64_t bytes);

void gpus_read(void);

/* For a context that has ended. The next one there is measured as the first was. */
void gpu_close(int gpu);
void gpus_hold_readings(void);
void gpus_allow_readings(void);

/* accounts.c: the levels, and when they are written. All are locked. */

#define NO_ACCOUNT 0
#define NO_COMM 0

/* `name` is a library's, or "". */
int account_find(int gpu, Owner owner, int comm, const char *name);
void account_charge(int account, int64_t bytes);

/* Takes to 0 the GPU's accounts that come from NVML's figure, and from no allocation. */
void accounts_empty_measured(int gpu);

/* The sum of the GPU's accounts that NVML's figure has too. */
int64_t accounts_total(int gpu);
void accounts_set_free(int gpu, int64_t bytes);
void accounts_set_host(int64_t pinned_bytes, int64_t other_bytes);

/* Writes what has changed: all of it, or else only if that is due. */
void accounts_write(bool all);
void accounts_write_gpu(int gpu);

/* callers.c */

/* The account of whoever is allocating on this thread. It takes the lock. */
int caller_account(int gpu, bool is_managed);

/* The path of the library that holds an address: "" for the program, or NULL. */
const char *library_of(uintptr_t address);

/* Whom this thread works for. A thread inherits it from the one that started it. */
typedef struct {
    int comm;
    bool is_in_nccl, is_for_job; /* the second: NCCL allocates the job's own buffer */
} Employer;

extern _Thread_local Employer employer;

/* pools.c */

/* Brings the accounts of a GPU's stream-ordered pools up to date. Readings must be held. */
void pools_read(int gpu);

/* comms.c */

/* The number of the communicator with this handle, or NO_COMM. It takes the lock. */
int comm_number(const Call *call, void *handle);

/* Of the communicators that were made along with this one, the one on that GPU. Locked. */
int comm_on_gpu(int comm, int gpu);

/* This thread's next communicators are not made along with earlier ones. Returns the first of
 * those. */
int comms_end_batch(void);

/* For a batch that a group has just made whole. The job may move their handles before it uses them.
 */
void comms_take_handles(const Call *call, int first);

/* calls.c */

/* Calls, in the order in which they were made. */
typedef struct {
    int count, room;
    uint16_t *calls;
} Sequence;

/* Locked. A sequence is given a number as a call is, and is emptied. */
void sequence_add(Sequence *sequence, int call);
int sequence_close(Sequence *sequence, const char *kind);

/* Makes a call to NCCL for the communicator, which a group that is open then works for too. */
Word call_nccl(const Call *call, int comm, bool makes_comm);
bool calls_are_grouped(void);

/* Locked. Writes the counts that have changed: all, or else those that have by much. */
void calls_write_counts(bool all);

/* graphs.c */

bool graphs_are_capturing(void);
bool stream_is_capturing(void *stream);

/* Adds to the open capture of that GPU, if it has one. Locked. */
void capture_add(int gpu, int call);
