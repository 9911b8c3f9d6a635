/* What one process of a recorded job wrote. docs/formats.md has the format. */
#pragma once

#include "base/text.h"
#include "base/words.h"
#include "model/gpu.h"
#include "model/op.h"
#include "model/recording.h"

typedef struct Process Process;
typedef struct Communicator Communicator;

typedef struct {
    Owner owner; /* of what it allocates */
    const char *build_id;
    const char *path;
} LoadedLibrary;

/* A return address. */
typedef struct {
    int library;
    uint32_t offset;
} Frame;

typedef struct {
    const char *call;    /* the driver's function or NCCL's */
    int64_t each_bytes;  /* what each call asked for, or 0 */
    int64_t stack_bytes; /* CUDA's new limit per GPU thread if the call changed that, or 0 */
    guint first, depth;  /* among the process's frames, innermost first */
} CallSite;

/* It stands for the stack that ends in it, too. */
typedef struct {
    const char *file, *function;
    int line, depth;
    int caller; /* a number of the process's, or 0 */
} PythonFrame;

/* What one owner holds on one GPU, from one call site. */
typedef struct {
    int gpu, comm, site, stack; /* the last three are numbers of the process's, or 0 */
    Owner owner;
    const char *name; /* a library's, or "" */
    int64_t bytes;    /* at the end */
    int count;        /* of live allocations, or of the calls that moved a measured owner */
} Account;

typedef struct {
    int account, added_count;
    int64_t added_bytes;
} Charge;

/* The end of a step of a worker's. */
typedef struct {
    guint moment;
    int64_t shm_bytes;
} Mark;

typedef struct {
    int64_t time_us; /* since the process started */
    int64_t work;    /* mostly launches of kernels, alone or in a graph */
    int64_t gpu_bytes, free_bytes, pinned_bytes, host_bytes;
    guint charges; /* how many of its holder's have been made by then */
} Moment;

/* An allocation that found no room. */
typedef struct {
    int64_t count; /* of them all; the rest is about the last */
    guint moment;
    int account, stack;
    int64_t bytes; /* 0 if the call names none */
} Shortage;

/* A process on one of its GPUs: a rank. */
typedef struct {
    const Process *process;
    int rank;
    const char *uuid;
    const char *model, *driver; /* "" where they are not known */
    int64_t total_bytes;
    bool has_nvml; /* without, only what a call allocates is known */
    bool has_comms;
    GArray *moments;        /* of Moment. The first is all zeros. */
    GArray *charges;        /* of Charge */
    GArray *marks;          /* of Mark */
    int helpers;            /* how many other processes count towards it */
    guint peak;             /* the first moment at which it held most */
    int64_t headroom_bytes; /* the most that it held outside the framework's allocator */
    Shortage shortage;
} Holder;

typedef enum { MADE_BY_INIT, MADE_BY_SPLIT, MADE_BY_SHRINK, MADE_BY_GROW } CommOrigin;

/* One rank's part of a communicator. */
typedef struct {
    Holder *holder;
    int64_t time_us;
    uint64_t key; /* the same for all of its members */
    CommOrigin origin;
    int parent;
    int grown_from;         /* a grow is an init, as its new ranks have no parent */
    uint64_t newcomers_key; /* those ranks' key, on the one old rank that knew it */
    int version;            /* NCCL's code for it, or 0 */
    const char *config;     /* as words_format() writes */
    int rank, ranks;        /* `ranks` is 0 if the job never used it */
    int stack;
    bool is_used, has_failed, has_ended;
    int64_t end_us;
    int64_t bytes, most_bytes; /* on the GPU: at the end, and at any time */
    Communicator *whole;       /* NULL if it failed, or the job never used it */
} Member;

/* Those before CALL_SEND are also a Collective. */
typedef enum {
    CALL_SEND = COLLECTIVE_SENDRECV,
    CALL_RECV,
    CALL_GROUP,
    CALL_CAPTURE,
    CALL_COMPUTE
} CallKind;

/* A distinct call, or a distinct list of them. */
typedef struct {
    int kind; /* a Collective or a CallKind */
    int comm;
    int64_t count;
    int type, reduction; /* NCCL's numbers */
    int peer;            /* or the root */
    guint first, length; /* of a list, among the process's entries */
    int64_t made;        /* how often, outside groups and captures */
} RecordedCall;

typedef enum {
    EVENT_CALL, /* the first time that it was made */
    EVENT_DESTROY,
    EVENT_ABORT,
    EVENT_SUSPEND,
    EVENT_RESUME,
    EVENT_GRAPH,
    EVENT_LAUNCH,
    EVENT_GRAPH_DESTROY,
} EventKind;

typedef struct {
    EventKind kind;
    int64_t time_us;
    int number;        /* of the call, the communicator or the graph */
    int64_t replay_us; /* on the clock of all processes, had they waited for each other */
} Event;

/* Its arrays are indexed by the file's own numbers, which start at 1. */
struct Process {
    char *path;
    const char *host, *program;
    int64_t start_us; /* by the host's clock */
    int64_t length_us;
    int format;
    int pid, parent_pid, launcher_rank; /* the parent is 0 where it is not known */
    Holder *holders[MAX_VISIBLE_GPUS];  /* by its number for the GPU, or NULL */
    GArray *libraries, *sites, *accounts, *members, *calls;
    GArray *frames, *python_frames;
    GArray *graphs;  /* of int: the call that each captured */
    GArray *entries; /* of uint16_t: calls */
    GArray *events;
    Words *settings; /* at the end of its first init */
    Words *changed;  /* those that differed at a later one */
    Words *gaps;     /* such as "unwrapped NAME" and "limit NAME" */
    int whole_lines;
    bool is_tearing_down;    /* it has ended a communicator, and done no work since */
    bool is_cut, is_damaged; /* after those */
    bool has_ended, is_running;
    bool has_stopped; /* its recorder gave up, and it went on */
};

/* Reads as far as the bytes are whole. It is an error only if they are no recording of ours. */
Process *process_parse(const char *bytes, size_t length, const char *path, GError **error);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

static inline const LoadedLibrary *process_library(const Process *process, int number)
{
    return &g_array_index(process->libraries, LoadedLibrary, number);
}

static inline CallSite *process_site(const Process *process, int number)
{
    return &g_array_index(process->sites, CallSite, number);
}

static inline const Frame *site_frame(const Process *process, const CallSite *site, guint at)
{
    return &g_array_index(process->frames, Frame, site->first + at);
}

static inline Account *process_account(const Process *process, int number)
{
    return &g_array_index(process->accounts, Account, number);
}

static inline Member *process_member(const Process *process, int number)
{
    return &g_array_index(process->members, Member, number);
}

static inline RecordedCall *process_call(const Process *process, int number)
{
    return &g_array_index(process->calls, RecordedCall, number);
}

static inline const RecordedCall *call_entry(const Process *process, const RecordedCall *list,
                                             guint at)
{
    return process_call(process, g_array_index(process->entries, uint16_t, list->first + at));
}

static inline const Moment *holder_moment(const Holder *holder, guint at)
{
    return &g_array_index(holder->moments, Moment, at);
}

static inline const Moment *holder_last(const Holder *holder)
{
    return holder_moment(holder, holder->moments->len - 1);
}

static inline int64_t holder_peak_bytes(const Holder *holder)
{
    return holder_moment(holder, holder->peak)->gpu_bytes;
}

/* records.c. Takes in one line, less its check, and returns whether it is valid. A kind of
 * record that a later ncclmem has added is skipped. */
bool process_read_record(Process *process, char *line);

/* shares.c */

extern const char *const owner_titles[OWNERS];

/* Sets its peak and its headroom. */
void holder_find_peak(Holder *holder);

/* Turns what each owner held at the moment before `at` into what it held at `at`. */
void holder_advance(const Holder *holder, guint at, int64_t bytes[OWNERS]);

/* Of Charge: the net change of each account that has one, from one moment to a later. */
GArray *holder_charges_between(const Holder *holder, guint from, guint to);

/* All that an owner of one name holds. */
typedef struct {
    Owner owner;
    const char *name;
    int64_t bytes;
} Share;

/* The Shares that are not 0, by owner and name. Pinned and other host memory are one each. */
GArray *holder_shares(const Holder *holder, guint at);

/* "PyTorch's allocator", "cuBLAS" or "CUDA graphs". */
const char *share_title(Share share);

/* Sorts the parts, and adds up those of one owner and name. */
GArray *shares_merge(GArray *parts);

/* What those hold for the owner of that name. */
int64_t shares_bytes(const GArray *shares, Share like);
