/* What is said of a recorded job, whatever the format. */
#pragma once

#include "profile/growth.h"

typedef struct {
    const Recording *recording;
    GrowthVerdict verdict;
    const Holder *fullest;       /* the first with the highest peak */
    const Holder *most_outside;  /* the first to hold most outside the framework's allocator */
    const Holder *out_of_memory; /* the last to run out of memory, or NULL */
    GArray *shares;              /* of the fullest, at its peak */
    double placed;               /* the share of its peak that has an owner */
    const char *lack;            /* why growth may have gone unseen, or NULL */
} Overview;

/* Of a job that was started several times: an attempt that grew, or ran out of memory, or held
 * most. */
Overview overview_of(const Recording *recording);
void overview_clear(Overview *overview);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overview, overview_clear)

/* Growth outranks a recording that is not whole. */
ExitCode overview_exit_code(const Overview *overview);

/* "[0, 2] [1, 3]" */
char *family_members(const Family *family);

/* "4 ranks of python, NCCL 2.28.9, 21 s" */
char *overview_headline(const Overview *overview);

/* Sentences, in an array that owns them. */
GPtrArray *overview_growth(const Overview *overview);
GPtrArray *overview_shortage(const Overview *overview);
GPtrArray *overview_notes(const Overview *overview);
char *overview_headroom(const Overview *overview);

/* The formats of `ncclmem show`. */
void overview_write_text(const Overview *overview, GString *out);
void overview_write_json(const Overview *overview, GString *out);
void overview_write_trace(const Overview *overview, GString *out);
void overview_write_folded(const Overview *overview, GString *out);
