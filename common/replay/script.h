/*
 * The steps of a replay, as they are gathered from every rank. A step that several ranks made is
 * there once. A call has the earliest of their times, as NCCL keeps what that allocates. Any other
 * step has the latest, so that what all ranks made and ended in turn does not overlap.
 */
#pragma once

#include "profile/recording/recording.h"

/* A communicator's name in the workload. Families that follow each other may share one. */
typedef struct {
    const char *name, *creation;
    int64_t free_from_us;
    bool is_suspended;
    int graphs, most_graphs; /* that use it: in the replay, and in any one process */
} CommName;

/* Calls as a step's text. */
typedef struct {
    const char *text;     /* NULL if none of them can be replayed */
    GPtrArray *comms;     /* the CommNames in it */
    const Family *family; /* of the first */
    const Holder *holder; /* likewise */
    bool takes_calls;     /* it is one call, and ends in "}" */
} Phrase;

typedef struct {
    EventKind kind; /* an init is an EVENT_CALL */
    int64_t time_us;
    const Phrase *phrase; /* of a call or a graph, or NULL */
    const char *text;     /* where there is none */
    CommName *comm;       /* that it ends, suspends or resumes, or its parent */
    int64_t made;         /* the most times that any rank made the call */
    bool is_launched;
} ScriptStep;

typedef struct {
    const Recording *recording;
    int size_bits; /* to which the sizes of calls outside graphs are rounded up */
    GArray *ranks; /* of int: the job's ranks that have a communicator, which become 0, 1, ... */
    GStringChunk *texts; /* equal ones have one address */
    GPtrArray *names, *phrases, *steps;
    GHashTable *name_of; /* from a Family; absent if it cannot be replayed */
    GHashTable *step_of; /* from what tells a step from the others */
    StringSet *left_out;
    int calls; /* steps that are */
} Script;

/* script.c. Its steps are in order. */
Script *script_new(const Recording *recording, int size_bits);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

const char *script_text(Script *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The one with this key, or else a new one of that kind. It takes on the time if that fits better.
 */
ScriptStep *script_step(Script *script, const char *key, EventKind kind, int64_t time_us);

/* script_comms.c. Names each family, and adds the steps that make and end it. */
void script_add_comms(Script *script);

/* NULL if its communicator is not replayed. */
CommName *script_name_of(const Script *script, const Member *member);

/* "comm: group1", and "" for the default. */
const char *comm_key(Script *script, const CommName *name);

/* "verb: {a, b}", of the keys that are not "". They end with NULL. */
const char *script_statement(Script *script, const char *verb, ...) G_GNUC_NULL_TERMINATED;

/* script_calls.c */

/* Appends the Phrases for a call or group outside any graph: its collectives, and then each send.
 */
void phrases_of_call(Script *script, const Process *process, const RecordedCall *call,
                     GPtrArray *phrases);

/* A list of steps, which is the same on every rank that has a part in it. */
const Phrase *phrase_of_capture(Script *script, const Process *process,
                                const RecordedCall *capture);

/* fold.c. Puts a `repeat` in the place of each run of equal texts, or of equal runs of them. */
void script_fold(Script *script, GPtrArray *texts, bool as_block);

/* "[a, b]", or else lines that each start with `indent` and "- ". */
const char *script_list(Script *script, char *const *texts, guint count, const char *indent);

/* job_settings.c. Appends the matrix's `env`. */
void settings_write(const Recording *recording, StringSet *left_out, GString *out);
