/*
 * Where one rank's memory is, as a tree: a branch, its causes, and under each cause the call sites.
 * A recorded job has a branch for each owner, and an explained case has one for each step.
 */
#pragma once

#include "base/each.h"
#include "base/quantity.h"

#include <glib.h>
#include <stdbool.h>

/* The constant, its word in a file, and its title. */
#define CAUSE_TABLE(X)                                                                             \
    X(CAUSE_CONTEXT, "context", "the CUDA context")                                                \
    X(CAUSE_CODE, "code", "kernel code")                                                           \
    X(CAUSE_PRINTF, "printf", "the driver's printf and assert support")                            \
    X(CAUSE_STACK, "stack", "stack reservation")                                                   \
    X(CAUSE_CHANNELS, "channels", "channel metadata")                                              \
    X(CAUSE_TRANSPORT, "transport", "transport buffers")                                           \
    X(CAUSE_WINDOWS, "windows", "symmetric windows")                                               \
    X(CAUSE_GIN, "gin", "GPU-initiated networking (GIN)")                                          \
    X(CAUSE_RMA, "rma", "one-sided calls (RMA)")                                                   \
    X(CAUSE_COPY_ENGINES, "copy_engines", "copy-engine collectives")                               \
    X(CAUSE_REGISTRATION, "registration", "buffer registration")                                   \
    X(CAUSE_SUSPENSION, "suspension", "suspend and resume")                                        \
    X(CAUSE_GRAPH_WORK, "graph_work", "graph work buffers")                                        \
    X(CAUSE_DRIVER_GRAPHS, "driver_graphs", "driver graph memory")                                 \
    X(CAUSE_STREAMS, "streams", "CUDA streams")                                                    \
    X(CAUSE_SHM, "shm", "/dev/shm segments")                                                       \
    X(CAUSE_SYMMETRIC_HEAP, "symmetric_heap", "symmetric heap")                                    \
    X(CAUSE_WORKSPACES, "workspaces", "handles and workspaces")                                    \
    X(CAUSE_OWN_BUFFERS, "own_buffers", "the workload's buffers")                                  \
    X(CAUSE_UNATTRIBUTED, "unattributed", "unattributed")

#define CAUSE_CONSTANT(constant, word, title) constant,
typedef enum { CAUSE_TABLE(CAUSE_CONSTANT) CAUSES } Cause;

extern const char *const cause_names[CAUSES + 1];
extern const char *const cause_titles[CAUSES];

typedef struct {
    int64_t gpu_bytes, pinned_bytes;
} Amount;

static inline Amount amount_plus(Amount a, Amount b)
{
    return (Amount){a.gpu_bytes + b.gpu_bytes, a.pinned_bytes + b.pinned_bytes};
}

static inline Amount amount_minus(Amount a, Amount b)
{
    return (Amount){a.gpu_bytes - b.gpu_bytes, a.pinned_bytes - b.pinned_bytes};
}

/* Whether it is more than the few pages that any step may move. */
static inline bool amount_is_notable(Amount amount)
{
    return amount.gpu_bytes || ABS(amount.pinned_bytes) >= MIB / 2;
}

/* Like calls from one call site. A free counts against the site that made the allocation. */
typedef struct {
    Cause cause;
    const char *function; /* "initChannel < setupChannel", or a library's name, or "" */
    const char *call;     /* the driver's function, such as "cuMemCreate" */
    int64_t count;
    int64_t each_bytes; /* what each call asked for; 0 when that is not kept */
    bool frees;
    Amount amount; /* of all the calls together */
} Source;

typedef struct {
    const char *name;
    int first_index, last_index; /* of a step; they differ once steps are folded */
    Amount total;                /* as measured */
    int64_t stack_before_bytes, stack_after_bytes; /* CUDA's limit per GPU thread, or 0 */
    GArray *sources;                               /* of Source */
} Branch;

/* An array of Branch. The names in it are interned. */
typedef GPtrArray Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, g_ptr_array_unref)

Profile *profile_new(void);

/* Appends an empty branch. */
Branch *profile_add(Profile *profile, const char *name, int index);

/* Appends a copy. */
void branch_add(Branch *branch, Source source);

/* Adds up like sources, drops those that come to nothing, and puts the largest first. */
void branch_tidy(Branch *branch);

static inline Source *branch_source(const Branch *branch, guint at)
{
    return &g_array_index(branch->sources, Source, at);
}

/* What is unattributed is the branch's total less all other causes. */
Amount branch_cause(const Branch *branch, Cause cause);

/* "NCCL", "init 2" or "capture 1-30". */
const char *branch_title(const Branch *branch);

/* The share, from 0 to 1, of all GPU memory gained and freed that has a cause; 0 if none was. */
double profile_placed(const Profile *profile);
