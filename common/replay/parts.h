/* What the files of this folder share. */
#pragma once

#include "profile/recording/recording.h"
#include "replay/omissions.h"
#include "replay/steps.h"

#define EXACT_SIZE_BITS 63

typedef struct {
    Replay *replay;
    GHashTable *comm_of; /* from a Family; absent if it cannot be replayed */
    int size_bits;       /* to which the sizes of calls outside graphs are rounded up */
} Translator;

/* clocks.c. Gives each family its start, and each event its time in a replay. */
void recording_align_clocks(const Recording *recording);

/* comms.c. Sets the replay's ranks and communicators, and fills `comm_of`. */
void translate_comms(const Translator *translator, const Recording *recording);

/* NULL if its communicator is not replayed. */
ReplayComm *translate_member(const Translator *translator, const Member *member);

/*
 * calls.c. One rank's part of a call or group outside any graph. `made` gets its collectives as one
 * step and then its sends, and `received` the sends of others that it took.
 */
void translate_call(const Translator *translator, const Holder *rank, const RecordedCall *call,
                    GPtrArray *made, GPtrArray *received);

/* One rank's part of a capture, or NULL if it has no call there. */
GPtrArray *translate_capture(const Translator *translator, const Holder *rank,
                             const RecordedCall *capture);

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
    JobStep *step;
    int64_t time_us;
} Arrival;

/* timeline.c. Adds the steps of all ranks. False if they have over `most_calls` distinct calls. */
bool replay_add_job(Replay *replay, const Recording *recording, int size_bits, int most_calls);

/* order.c. Merges a GArray of Arrival for each rank into one list of JobSteps. */
GPtrArray *order_steps(const GPtrArray *arrivals);

/* graph_cycles.c. If they are too many to run, drops graphs that add nothing to any peak. */
void drop_graph_cycles(const GPtrArray *order, StringSet *left_out);

/* handles.c. Appends those that are not dropped, and what a workload needs between them. */
void replay_add_in_order(Replay *replay, const GPtrArray *order);

/* job_settings.c. Sets its `env`. */
void replay_add_settings(Replay *replay, const Recording *recording);

/* yaml.c. The matrix that has a workload for each Replay. */
char *replays_to_yaml(const GPtrArray *replays, int attempts);
