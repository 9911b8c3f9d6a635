/* Where one rank's memory went in one case: by step, by cause, and by function. */
#pragma once

#include "base/error.h"
#include "base/quantity.h"
#include "model/circumstances.h"
#include "model/key.h"

typedef enum {
    CAUSE_CODE,
    CAUSE_PRINTF,
    CAUSE_STACK,
    CAUSE_CHANNELS,
    CAUSE_TRANSPORT,
    CAUSE_WINDOWS,
    CAUSE_GIN,
    CAUSE_RMA,
    CAUSE_COPY_ENGINES,
    CAUSE_REGISTRATION,
    CAUSE_SUSPENSION,
    CAUSE_GRAPH_WORK,
    CAUSE_DRIVER_GRAPHS,
    CAUSE_STREAMS,
    CAUSE_SHM,
    CAUSE_SYMMETRIC_HEAP,
    CAUSE_OWN_BUFFERS,
    CAUSE_UNATTRIBUTED,
    CAUSES,
} Cause;

/* Indexed by Cause, and NULL-terminated: for files, and for people. */
extern const char *const cause_names[];
extern const char *const cause_titles[];

typedef struct {
    int64_t gpu_bytes, pinned_bytes;
} Amount;

/* `sign` is 1 or -1. */
static inline Amount amount_sum(Amount a, Amount b, int sign)
{
    return (Amount){a.gpu_bytes + sign * b.gpu_bytes, a.pinned_bytes + sign * b.pinned_bytes};
}

/* Like calls that one function made in one step. A free counts against what made the allocation. */
typedef struct {
    Cause cause;
    char *function; /* "initChannel < ncclTransportP2pSetup"; "" when it has no name */
    char *call;     /* the driver's function, such as "cuMemCreate" */
    int64_t count;
    int64_t each_bytes; /* what each call asked for; 0 when it names no size */
    bool frees;
    Amount amount; /* of all the calls together, as measured */
} Source;

typedef struct {
    char *name;
    int first_index, last_index;                   /* they differ once steps are folded */
    Amount total;                                  /* as measured across the step */
    int64_t stack_before_bytes, stack_after_bytes; /* CUDA's limit per GPU thread */
    GArray *sources;                               /* of Source */
} ExplainedStep;

typedef struct {
    /* Their strings are interned. Of the facts it has the GPU, driver, build, transport and
     * `modelled`. */
    CaseKey key;
    const char *label;
    Facts facts;
    int rank;         /* the one that held most, which all figures are of */
    bool stopped;     /* the case failed, so its later steps are missing */
    GPtrArray *notes; /* what could not be done, and why */
    GPtrArray *steps; /* of ExplainedStep, without the set-up */
} Explanation;

/* An array of Explanation. */
typedef GPtrArray Explanations;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanations, g_ptr_array_unref)

Explanations *explanations_new(void);

/* Each appends an empty one, which the array owns. */
Explanation *explanations_add(Explanations *all);
ExplainedStep *explained_steps_add(GPtrArray *steps, const char *name, int index);

/* Copies a source in, or adds it to the one that is like it. */
void explained_step_add(ExplainedStep *step, const Source *source);

/* What is unattributed is the step's total less all other causes. */
Amount explained_step_cause(const ExplainedStep *step, Cause cause);

/* "init", "init 2" or "capture 1-30". */
char *explained_step_title(const ExplainedStep *step);

/*
 * New steps, with those of one name as one, and sources largest first. The first of a loop stays
 * apart when it pays for kernel code or stack, which the others do not.
 */
GPtrArray *explanation_fold(const Explanation *explanation);

/*
 * The same with one step of each name, to be compared with `other`. If that stopped, the steps that
 * it did not reach are left out.
 */
GPtrArray *explanation_fold_beside(const Explanation *explanation, const Explanation *other);

/* The share, from 0 to 1, of all GPU memory gained and freed that has a cause; 0 if none was. */
double explanation_placed(const Explanation *explanation);

/* The JSON file, which docs/explain.md describes. Reading appends to `all`. */
bool explanations_read(const char *path, Explanations *all, GError **error);
bool explanations_write(const Explanations *all, const char *path, GError **error);
