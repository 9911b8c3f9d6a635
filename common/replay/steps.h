/* One attempt of a recorded job as typed steps. It holds no pointer into the recording. */
#pragma once

#include "base/text.h"
#include "base/words.h"
#include "model/step.h"

/* The communicators that one step makes. Only this says which ranks run a step. */
typedef struct ReplayComm {
    char *name;
    StepKind made_by;
    struct ReplayComm *parent; /* NULL for an init */
    GArray *ranks;             /* of int, sorted: the members of them all */
    int groups, stride;        /* how those are divided, as in a workload */
    char *config;              /* the fields that are not the default, as words_format() writes */
    int graphs, most_graphs;   /* that use it: in the replay, and on any one rank of the job */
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

typedef struct {
    int attempt, alike; /* which one it is, and how many others it stands for */
    int version;        /* NCCL's code for it, or 0 */
    int ranks;
    Words *env;
    GPtrArray *comms;    /* each after its parent */
    GPtrArray *steps;    /* in order, each valid after those before it */
    StringSet *left_out; /* sentences */
} Replay;

Replay *replay_new(void);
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
