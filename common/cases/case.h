/* A case is one point of a sweep. A benchmark turns it into a plan. */
#pragma once

#include "base/words.h"
#include "cases/fabric.h"
#include "library/library.h"
#include "plan/plan.h"

typedef struct Case Case;
struct Results;

typedef struct {
    const char *name; /* the program is bench_NAME */
    const char *summary;
    const Param *params; /* ends with an empty entry */
    bool sweeps_hcas;    /* over all counts, when none are given */
    /* Appends the case's steps. It depends on nothing but the case. */
    void (*plan)(const Case *item, Plan *plan);
    /* Appends the table of what was measured. */
    void (*summarise)(const struct Results *results, GString *out);
} Benchmark;

struct Case {
    const Benchmark *benchmark;
    const Library *library;
    Words *params; /* all of the benchmark's, and those of the fabric that apply */
    Words *env;
    int ranks;     /* 0 in a dry run that leaves it to the machine */
    Fabric fabric; /* likewise FABRIC_AUTO */
};

void case_free(Case *item);

/* The value of a count or a size. */
int64_t case_number(const Case *item, const char *name);

/* The position of a choice's value in its list. */
int case_choice(const Case *item, const Param *param);

/* Whether the case fails unless NCCL goes through HCAs. */
bool case_needs_hcas(const Case *item);

Plan *case_plan(const Case *item);

/* The `params` column. */
char *case_params_text(const Case *item);

/* "2.19.3 graphs=30 ops=64 NCCL_CUMEM_ENABLE=0, 2 ranks, socket" */
char *case_title(const Case *item);
