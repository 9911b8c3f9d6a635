/* The WHAT of bisect, explain and tune: a benchmark with its flags, or a matrix. */
#pragma once

#include "results/explanation.h"
#include "results/results.h"
#include "search/launch/launch.h"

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

/* For --dry-run, prints the cases and returns true. */
bool subject_ends_dry(const Subject *subject, GError **error);

/* The same with `more` arguments, which are NULL-terminated. */
Subject *subject_extend(const Subject *subject, const char *const *more, GError **error);

void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

/* Whether the user typed "--FLAG" or "--FLAG=...". */
bool subject_has_flag(const Subject *subject, const char *flag);

/* NVSHMEM when that is what every sweep is about, and otherwise NCCL. */
const Product *subject_product(const Subject *subject);

/* Traces each case once, and appends its explanation. `*code` says whether any failed. */
bool subject_explain(const Subject *subject, Explanations *all, ExitCode *code, GError **error);

/*
 * Measures into `file`, keeping the cases that that has already. A case that fails is a result like
 * any other, but for one that shows that this machine cannot measure just now.
 */
Results *subject_measure(const Subject *subject, const Scratch *file, GError **error);
