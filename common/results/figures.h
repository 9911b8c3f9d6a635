/* The figures that sum up a whole case. Every table, verdict and page takes them from here. */
#pragma once

#include "results/levels.h"

/* The most that the worst rank held since the set-up, and the last step after which it did. */
typedef struct {
    int64_t held; /* UNKNOWN if a step that ran has no figure */
    int seq;
} Peak;

Peak case_peak(const CaseResult *item, Metric metric);

/* The same for the host's private and pinned memory together. */
int64_t case_host_peak(const CaseResult *item);

/*
 * The most GPU memory added since the first init, but for the job's own buffers, and for inits
 * before its first buffer or call.
 */
int64_t case_headroom(const CaseResult *item);

/* The CUDA context, on the worst rank. */
int64_t case_context(const CaseResult *item);

/* What a case can hold many of. */
typedef enum { ITEM_COMMUNICATOR, ITEM_GRAPH, ITEM_KINDS } ItemKind;

/* Indexed by ItemKind. */
extern const char *const item_nouns[ITEM_KINDS];

/*
 * The seq, as ints, from which the items are counted, and then that at which each is made and used.
 * Communicators count from the end of the first, which pays what is paid once, and only while
 * nothing else comes between them. Graphs count from before the first capture.
 */
GArray *case_item_marks(const CaseResult *item, ItemKind kind);

/* The worst rank's growth from the first mark to the last, per item; or UNKNOWN. */
int64_t case_item_cost(const CaseResult *item, ItemKind kind, Metric metric);

/* That of a communicator. With only one, it is that one's, so one-time costs are in it. */
int64_t case_communicator_cost(const CaseResult *item, Metric metric);
