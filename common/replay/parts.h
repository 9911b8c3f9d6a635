/* What the files of this folder share. */
#pragma once

#include "base/table.h"
#include "model/step.h"
#include "replay/replay.h"

/* The communicators that one step makes. Only this says which ranks run a step. */
typedef struct ReplayComm {
    const char *name;     /* interned, as is `config` */
    const char *own_name; /* in the job; `name` may be that of an earlier one like it */
    StepKind made_by;
    struct ReplayComm *parent; /* NULL for an init */
    GArray *ranks;             /* of int, sorted: the members of them all */
    int groups, stride;        /* how those are divided, as in a workload */
    const char *config;        /* the fields that are not the default, as words */
    int graphs, most_graphs;   /* that use it: in the replay, and on any one rank of the job */
    int grown_stride; /* if a resizing changed its size, how far apart its ranks are; else 0 */
} ReplayComm;

/* A STEP_COLLECTIVE is one call, or with `steps` a group. A STEP_CYCLE is the printer's repeat. */
typedef struct {
    StepKind kind;
    ReplayComm *comm; /* that it makes, ends or calls */
    Op op;            /* a call's operands. Its `comm` and `calls` are not used. */
    int64_t times; /* how often the job made a call or group outside a graph; a repeat's rounds */
    int graph;     /* the number in its name, from 1 */
    GPtrArray *steps; /* of a group, a capture or a repeat */
} ReplayStep;

/* One attempt of a recorded job as typed steps. */
typedef struct {
    int attempt, alike; /* which one it is, and how many others it stands for */
    int version;        /* NCCL's code for it, or 0 */
    int ranks;
    Words *env;
    GPtrArray *comms;    /* each after its parent */
    GPtrArray *steps;    /* in order, each valid after those before it */
    StringSet *left_out; /* sentences */
    GHashTable *comm_of; /* from a Family; absent if it cannot be replayed */
    int size_bits;       /* to which the sizes of calls outside graphs are rounded up */
} Replay;

/* steps.c */
Replay *replay_new(int size_bits);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* A list that owns its steps. */
GPtrArray *replay_steps_new(void);

/* Appends a copy, which shares the list inside it, and returns that copy. */
ReplayStep *replay_steps_add(GPtrArray *steps, ReplayStep step);

/* Communicators count by name, so these also compare the steps of two replays. */
gboolean replay_steps_equal(gconstpointer first, gconstpointer second);
guint replay_step_hash(gconstpointer data);

/* Whether they are made the same way, whatever their names. */
bool replay_comms_alike(const ReplayComm *a, const ReplayComm *b);

/* Adds the communicators that it names to `comms`, unless they are there. */
void replay_step_collect_comms(const ReplayStep *step, GPtrArray *comms);

static inline bool replay_step_is_call(const ReplayStep *step)
{
    return step->kind == STEP_COLLECTIVE && !step->steps;
}

/* Adds a sentence that says what a replay lacks of its job. */
#define omission_add(sentences, ...) string_set_add(sentences, text_format(__VA_ARGS__))

#define EXACT_SIZE_BITS 63

/* clocks.c. Gives each family its start, and each event its time in a replay. */
void recording_align_clocks(const Recording *recording);

/* comms.c. Sets the replay's ranks and communicators, and fills `comm_of`. */
void translate_comms(Replay *replay, const Recording *recording);

/* NULL if its communicator is not replayed. */
ReplayComm *translate_member(const Replay *replay, const Member *member);

/*
 * calls.c. One rank's part of a call or group outside any graph. `made` gets its collectives as one
 * step and then its sends, and `received` the sends of others that it took.
 */
void translate_call(const Replay *replay, const Holder *rank, const RecordedCall *call,
                    GPtrArray *made, GPtrArray *received);

/* One rank's part of a capture, or NULL if it has no call there. */
GPtrArray *translate_capture(const Replay *replay, const Holder *rank, const RecordedCall *capture);

/* A step that stands once for all the ranks that took part in it. */
typedef struct JobStep {
    ReplayStep step;
    guint nth;               /* how many equal ones each of them had before it */
    guint serial;            /* from 1, as they were found; 0 if no rank is known to have made it */
    int64_t job_us;          /* by the job's clocks */
    int64_t replay_us;       /* by the aligned clocks of clocks.c */
    int ranks, reached;      /* how many took part, and how many order_steps() has brought to it */
    const Holder *last_rank; /* that was counted in `ranks` */
    guint position;          /* in the order, from 1 */
    struct JobStep *capture, *graph_destroy; /* each of a graph's two steps has the other */
    bool is_launched, is_dropped;
} JobStep;

/* When one rank came to a step. */
typedef struct {
    int64_t time_us;
    JobStep *step;
} Arrival;

/* timeline.c. The steps of all ranks. NULL if they have too many sizes, which fewer bits merge. */
Replay *replay_of_job(const Recording *recording, int size_bits);

/* order.c. Merges a GArray of Arrival for each rank into one list of JobSteps. */
GPtrArray *order_steps(const GPtrArray *arrivals);

/* graph_cycles.c. If they are too many to run, drops graphs that add nothing to any peak. */
void drop_graph_cycles(const GPtrArray *order, StringSet *left_out);

/* handles.c. Appends those that are not dropped, and what a workload needs between them. */
void replay_add_in_order(Replay *replay, const GPtrArray *order);

/* job_settings.c. Sets its `env`. */
void replay_add_settings(Replay *replay, const Recording *recording);

/* resize.c. To the request's ranks. It refuses a job that is no grid. */
bool replay_resize(Replay *replay, const ReplayRequest *request, GError **error);

/* The group that grows has this stride, and spans a block of so many neighbours. */
typedef struct {
    int stride, before, after;
} Resizing;

/* resize_calls.c. Once the communicators have their new sizes. */
bool resize_calls(Replay *replay, const Resizing *blocks, GError **error);

/* yaml.c. The matrix that has a workload for each Replay. */
char *replays_to_yaml(const GPtrArray *replays, int attempts);
