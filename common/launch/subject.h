/* What a command measures: a benchmark with its flags, or a matrix. */
#pragma once

#include "launch/launch.h"
#include "profile/explain/explanation.h"
#include "results/results.h"

typedef struct {
    const LaunchFlags *flags;
    Program program;
    char *name;       /* "bench_graph_sweep" or "bench_matrix" */
    GStrv args;       /* the program's */
    Options *options; /* what those mean */
} Subject;

/* Whether the word names a program, as "bench_leak" does, or else "leak". Sets its benchmark. */
bool program_choose(Program *program, const char *word, bool takes_bare_name);
char *program_name(const Program *program);

/* `words` start with "bench_graph_sweep", "graph_sweep" or a matrix. `flags` are borrowed. */
Subject *subject_new(char **words, const Benchmark *const *benchmarks, const LaunchFlags *flags,
                     GError **error);

/* The same for `run` and `gate`, which choose their own output, and to which "nvshmem" is a matrix.
 */
Subject *subject_new_to_run(char **words, const Benchmark *const *benchmarks,
                            const LaunchFlags *flags, GError **error);

/* For --dry-run, prints the cases and returns true. */
bool subject_ends_dry(const Subject *subject, GError **error);

/* The same with `more` arguments, which are NULL-terminated. */
Subject *subject_extend(const Subject *subject, const char *const *more, GError **error);

void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

/* The values that were given as a flag for one of common_axes, or NULL. */
const GPtrArray *subject_given(const Subject *subject, const char *axis);

/* NVSHMEM when that is what every sweep is about, and otherwise NCCL. */
const Product *subject_product(const Subject *subject);

/*
 * Fetches and launches it, with one `more` argument or NULL, and returns the benchmark's exit code.
 * `warnings`, unless it is NULL, gets the lines in which the benchmark warned of its figures.
 */
ExitCode subject_run(const Subject *subject, const char *more, GStrv *warnings, GError **error);

/* Traces each case once, and appends its explanation. `*code` says whether any failed. */
bool subject_explain(const Subject *subject, Explanations *all, ExitCode *code, GError **error);

/*
 * Measures into `file`, keeping the cases that that has already. A case that fails is a result like
 * any other, but for one that shows that this machine cannot measure just now.
 */
Results *subject_measure(const Subject *subject, const Scratch *file, GError **error);
