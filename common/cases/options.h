/* The command line of a benchmark. */
#pragma once

#include "cases/sweep.h"

typedef struct {
    Sweep *sweep;
    GStrv libraries; /* the items of --nccl */
    int cuda;        /* or ANY */
    char *output;    /* NULL for no CSV, "-" for stdout */
    char *log_dir;   /* or NULL */
    int repeat;
    int timeout_s;
    bool dry_run;
    char *answer; /* for --help and --version: print this and do nothing else */
} Options;

Options *options_parse(const Benchmark *benchmark, char **argv, GError **error);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)
