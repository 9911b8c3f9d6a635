/* What the flags and operands of a benchmark, or of bench_matrix, ask for. */
#pragma once

#include "base/flags.h"
#include "sweep/cases/bench_flags.h"
#include "sweep/cases/matrix.h"

#define MAX_TIMEOUT_S 86400

typedef struct {
    GPtrArray *sweeps;
    Sweep *flags;            /* the axes that were given as flags */
    Matrix *matrix;          /* where they came from, or NULL */
    Recording *recording;    /* likewise */
    GPtrArray *matrices;     /* its replay at each size */
    GString *layout;         /* how its groups change with those */
    GPtrArray *only;         /* of filters; empty for every case */
    int cuda;                /* or ANY */
    const char *output;      /* NULL for no CSV, "-" for stdout */
    const char *log_dir;     /* or NULL */
    const char *explain;     /* the file for explanations, or NULL for an ordinary run */
    const char *status_file; /* takes the exit code and the warnings, or is NULL */
    int repeat;
    int timeout_s;
    int jobs;
    bool resume, dry_run;
    bool timed;              /* each case only times an all-reduce, in place of its own steps */
    bool rows_only;          /* failures are results, and there is no table */
    bool needs_pythons_nccl; /* the system's is refused if Python would load another */
    char *answer;            /* for --help and --version: print this and do nothing else */
} Options;

/* What a program measures. */
typedef struct {
    const Benchmark *benchmark;         /* NULL when it takes a matrix file */
    const Benchmark *const *benchmarks; /* those that a matrix can name, NULL-terminated */
} Program;

/* From flags that bench_flags.h has collected. It refuses those that the program does not take. */
Options *options_read(const Program *program, const Axes *typed, char **operands, GError **error);

/* From the program's own command line. */
Options *options_parse(const Program *program, char **argv, GError **error);

/* What a benchmark's program would answer, if it had `more` flags. */
char *options_answer_text(const Benchmark *benchmark, const GOptionEntry *more, Questions asked);

/* recorded.c */

#define RECORDED_MACHINE "recorded"

/* The request that RECORDED_MACHINE stands for. `recording` may be NULL, which is an error. */
const char *recorded_machine(const Recording *recording, GError **error);

/* Adds the sweeps of its recording. `grow` may be NULL. */
bool options_add_replays(Options *options, const Program *program, const char *grow,
                         GError **error);

/* The steps that a case runs under these options. */
Plan *options_plan(const Options *options, const Case *item);

/* Prints the help, the version or the dry run: what needs no GPU and no MPI. */
bool options_answer(const Options *options, GError **error);
