/* A recorded job: the files of its processes, joined into ranks and communicators. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "profile/recording/process.h"

#define RECORDING_MAX_FILES 16384
#define RECORDING_MAX_TOTAL_BYTES (2 * GIB)

typedef struct Family Family;

struct Communicator {
    const Member *first;       /* the one of the job's lowest rank */
    GPtrArray *members;        /* those that were recorded, by the job's ranks */
    int ordinal;               /* the most that any of its members had been in before */
    uint64_t sizes[CALL_SEND]; /* by collective: a bit for each power of two among its counts */
    GHashTable *connections;   /* the pairs of ranks that a send joined, as from * ranks + to */
    int uneven_groups;         /* distinct groups that sent each peer a part of its own size */
    RecordedCall even_split;   /* a send of the mean size in the first of those */
    uint64_t graphs;           /* a hash of what its members captured of it */
    Family *family;
};

/* Communicators that a job made side by side and used alike, such as its tensor-parallel ones. */
struct Family {
    const char *name;     /* "world" or "group3" */
    GPtrArray *comms;     /* by their lowest ranks */
    const Family *parent; /* NULL if they come from an init */
    int64_t start_us;     /* when its last member came to make it, as an Event's replay_us */
    int groups, stride;   /* as a workload's step has them */
    int64_t least_bytes, most_bytes; /* of what each member held at most */
};

typedef struct {
    const char *path;
    const char *machine;      /* the twin that the job ran on, or NULL */
    int64_t start_us, end_us; /* of the processes that used a GPU */
    int attempt, attempts;    /* which of the job's starts the rest is about, from 1 */
    GPtrArray *others;        /* a Recording of each other start, in that which held most */
    GPtrArray *processes;     /* by when they started */
    GPtrArray *holders;       /* by rank; never none */
    GPtrArray *comms;         /* each after its parent */
    GPtrArray *families;      /* likewise */
    StringSet *unread;        /* the errors of files that are no recording */
    bool has_lost;            /* a process that used CUDA has no file */
} Recording;

/* Whether the path is meant as one: a folder, or one process's file. */
bool is_recording(const char *path);

/* The paths of a folder's files that have a recording's suffix, sorted. */
GPtrArray *recording_list(const char *folder, GError **error);

Recording *recording_read(const char *path, GError **error);

/* Takes the processes, an array that owns them. NULL if none of them used a GPU. */
Recording *recording_new(const char *path, GPtrArray *processes);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* The first rank with the highest peak. */
const Holder *recording_fullest(const Recording *recording);

/* Whether any of its processes is still writing. */
bool recording_is_running(const Recording *recording);

/* Its NCCL releases, as "2.28.9". */
StringSet *recording_releases(const Recording *recording);

/*
 * attempts.c. How many of the sorted processes, from `first` on, are one start of the job. It ends
 * before a rank that it has had starts again, once all of its ranks have stopped.
 */
guint attempt_length(const GPtrArray *processes, guint first);

/* keys.c. Afterwards all members of a communicator have one key, and no others have it. */
void recording_mend_keys(const Recording *recording);

/* helpers.c. Takes the helpers out of the holders, and adds their memory to their ranks'. */
void recording_merge_helpers(Recording *recording);

/* communicators.c. It also gives each holder its rank, and sorts them. */
void recording_join_comms(Recording *recording);
void communicator_free(Communicator *comm);

/* On all of its members. */
bool communicator_has_ended(const Communicator *comm);

/* Whether its sends change in size from peer to peer and from call to call, as to experts. */
bool communicator_has_uneven_splits(const Communicator *comm);

/* families.c */
void recording_find_families(Recording *recording);
void family_free(Family *family);

/* Of int: the ranks in any of these communicators, sorted. */
GArray *comms_ranks(const GPtrArray *comms);

static inline const Communicator *family_first(const Family *family)
{
    return family->comms->pdata[0];
}

static inline const Member *comm_member(const Communicator *comm, guint at)
{
    return comm->members->pdata[at];
}

/* gaps.c. Sentences on what the recording lacks, for whoever reads or replays it. */
void recording_collect_gaps(const Recording *recording, GPtrArray *lines);

/* Each gives why no clean verdict can be given, as "a rank is missing", or NULL. */
const char *recording_lack_of_files(const Recording *recording);
const char *recording_lack_of_ranks(const Recording *recording);

/* The names that one kind of a process's `gaps` has in any of them, with commas. NULL for none. */
const char *recording_gaps_named(const Recording *recording, const char *kind);
