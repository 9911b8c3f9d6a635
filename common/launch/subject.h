/* What a command measures: a benchmark with its flags, or a matrix. */
#pragma once

#include "launch/launch.h"
#include "profile/explain/explanation.h"
#include "results/results.h"
#include "sweep/cases/options.h"

/* What a search asks of one launch, on top of what the user did. */
typedef struct {
    const char *libraries[2]; /* items of the product's flag, in place of the subject's; or NULL */
    const CaseResult *only;   /* this case, and those that a filter cannot tell from it; or NULL */
    Words *settings;          /* on top of those of each case, or NULL */
    bool is_timed;            /* each case times an all-reduce, in place of its own steps */
    bool runs_cases_singly;   /* whatever --jobs says */
} Variation;

/* A copy of one, to be given another variation, borrows all the rest. */
typedef struct {
    const LaunchFlags *flags;
    const char *name; /* "bench_graph_sweep" or "bench_matrix" */
    GStrv args;       /* what the user asked, as that program takes it */
    Options *options; /* what that means */
    Variation variation;
} Subject;

/* A command line, once the command's own flags are taken out. */
typedef struct {
    LaunchFlags launch;
    Axes *typed;       /* the benchmarks' flags */
    char **operands;   /* they start with "bench_graph_sweep", "graph_sweep" or a matrix */
    bool is_plain_run; /* as in `run` and `gate`: it takes --output, and "nvshmem" is a matrix */
} CommandRequest;

CommandRequest command_request_new(void);

/* Whether the word names a program, as "bench_leak" does, or else "leak". Sets its benchmark. */
bool program_choose(Program *program, const char *word, bool takes_bare_name);

/* It borrows from the request. */
Subject *subject_new(const CommandRequest *request, const Benchmark *const *benchmarks,
                     GError **error);

/* For --dry-run, prints the cases and returns true. */
bool subject_ends_dry(const Subject *subject, GError **error);

/* The values that were given as a flag for one of common_axes, or NULL. */
const GPtrArray *subject_given(const Subject *subject, const char *axis);

/* NVSHMEM when that is what every sweep is about, and otherwise NCCL. */
const Product *subject_product(const Subject *subject);

/* Its sweeps, on the libraries of its variation. */
GPtrArray *subject_sweeps(const Subject *subject);

/* Downloads the releases that those name, unless the flags forbid it. */
bool subject_fetch(const Subject *subject, GError **error);

/*
 * Fetches and launches it, and returns the benchmark's exit code. `warnings`, unless it is NULL,
 * gets the lines in which the benchmark warned of its figures.
 */
ExitCode subject_run(const Subject *subject, GStrv *warnings, GError **error);

/* Traces each case once, and appends its explanation. `*code` says whether any failed. */
bool subject_explain(const Subject *subject, Explanations *all, ExitCode *code, GError **error);

/*
 * Measures into `file`. A case that fails is a result like
 * any other, but for one that shows that this machine cannot measure just now.
 */
Results *subject_measure(const Subject *subject, const Scratch *file, GError **error);
