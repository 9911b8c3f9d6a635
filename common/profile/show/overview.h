/* What is said of a recorded job, whatever the format. */
#pragma once

#include "profile/growth.h"

typedef struct {
    const Recording *recording;
    GrowthVerdict verdict;
    unsigned ignored;            /* as growth_verdict() takes it */
    bool has_stacks;             /* whether to print whole stacks; the caller's to set */
    const Holder *fullest;       /* the first with the highest peak */
    const Holder *most_outside;  /* the first to hold most outside the framework's allocator */
    const Holder *out_of_memory; /* the last to run out of memory, or NULL */
    bool has_stopped_short;      /* it did no more work after that */
    GArray *shares;              /* of the fullest, at its peak */
    GPtrArray *tracks;           /* of the fullest */
    double placed;               /* the share of its peak that has an owner */
    const char *lack;            /* why growth may have gone unseen, or NULL */
} Overview;

/* Of several attempts of a job, one that grew, or ran out of memory, or held most. */
Overview overview_of(const Recording *recording, unsigned ignored);
Overview overview_of_attempt(const Recording *recording, unsigned ignored); /* with no `lack` */
void overview_clear(Overview *overview);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overview, overview_clear)

/* A new reference to holder_tracks() of one of its ranks. */
GPtrArray *overview_tracks(const Overview *overview, const Holder *holder);

/* Growth outranks a recording that is not whole. */
ExitCode overview_exit_code(const Overview *overview);

/* "grows", "cannot tell", "cache", "rose", "too short" or "no growth": the first that holds. */
const char *overview_word(const Overview *overview);

/* Families that one line made for the same ranks, or that have no line and were never used. */
typedef struct {
    const char *name;    /* "world", or "group1 and 13 more" */
    const char *members; /* "[0, 2] [1, 3]" */
    const char *line;
    int64_t least_bytes, most_bytes; /* of one communicator on one rank */
    int families;
    const Family *first;
} CommRow;

/* An array that owns them. */
GPtrArray *overview_comms(const Overview *overview);

/* "4 ranks of python, NCCL 2.28.9, 21 s" */
const char *overview_headline(const Overview *overview);

/* Sentences, in an array that owns them. */
GPtrArray *overview_growth(const Overview *overview);
GPtrArray *overview_shortage(const Overview *overview);
GPtrArray *overview_notes(const Overview *overview);
const char *overview_headroom(const Overview *overview);

/* The formats of `ncclmem show`. */
void overview_write_text(const Overview *overview, GString *out);
void overview_write_json(const Overview *overview, GString *out);
void overview_write_trace(const Overview *overview, GString *out);
void overview_write_folded(const Overview *overview, GString *out);
