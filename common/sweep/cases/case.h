/* A case is one point of a sweep. A benchmark turns it into a plan. */
#pragma once

#include "base/document.h"
#include "model/fabric.h"
#include "model/key.h"
#include "model/plan.h"
#include "profile/recording/recording.h"
#include "sweep/library/library.h"
#include "sweep/machine/machine.h"

#define MAX_CASE_RANKS 50000

typedef struct Case Case;

/* Whether a twin is measured by parts. */
typedef enum { PARTS_IF_NEEDED, PARTS_ON, PARTS_OFF } Parts;

typedef struct {
    const char *name; /* the program is bench_NAME */
    const char *summary;
    const Param *params; /* ends with an empty entry */
    bool sweeps_hcas;    /* over all counts, when none are given */
    bool measures_nvshmem;
    const Value *steps;                 /* a workload has these in place of the two functions */
    const char *omitted, *approximated; /* a workload's: what it lacks of its job, or "" */
    const Recording *job;               /* that a workload replays, or NULL */
    /* If its parameters decide the ranks: how many, or 0 with an error for values that clash. */
    int (*count_ranks)(Words *params, GError **error);
    /* Appends the case's steps. It depends on nothing but the case. */
    void (*plan)(const Case *item, Plan *plan);
    /* Appends the table of what was measured. `cases` are CaseResults. */
    void (*summarise)(const GPtrArray *cases, GString *out);
} Benchmark;

struct Case {
    const Benchmark *benchmark;
    const Library *nccl;    /* NULL only beside NVSHMEM, which can do without */
    const Library *nvshmem; /* NULL unless the benchmark measures it */
    Words *params;          /* all of the benchmark's, and those of the fabric that apply */
    Words *env;
    int ranks;     /* 0 in a dry run that leaves it to the machine */
    Fabric fabric; /* likewise FABRIC_AUTO */
    /* NULL and 0, but on a twin. `params` has both too. */
    const Machine *machine;
    int nodes;
    Parts parts;
    const int *gpus; /* in a part, as case_gpu() gives them; or NULL */
};

/* Which of a twin's GPUs a rank has, counted through all of its nodes. */
static inline int case_gpu(const Case *item, int rank)
{
    int per_node = item->ranks / item->nodes;
    return item->gpus ? item->gpus[rank] : rank / per_node * item->machine->gpus + rank % per_node;
}

void case_free(Case *item);

/* The value of a count or a size. */
int64_t case_number(const Case *item, const char *name);

/* The position of a choice's value in its list. */
int case_choice(const Case *item, const Param *param);

/* The library under test, whose label the case has. */
const Library *case_library(const Case *item);

/* Only a workload can fail, and sweep_expand() has tried that. */
Plan *case_plan(const Case *item, GError **error);

/* Its strings are interned. */
CaseKey case_key(const Case *item, int nodes);

/* That of its key, with its library. */
const char *case_title(const Case *item);
