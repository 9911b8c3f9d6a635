/*
 * The benchmarks' flags. Parsing only collects them, as an axis for each long name with the values
 * as they were typed, or NULL for a switch. options.h says what they mean.
 */
#pragma once

#include "sweep/cases/axis.h"
#include "sweep/cases/case.h"

#define DEFAULT_TIMEOUT_S 120

/* An array of GOptionEntry that ends in an empty one. It starts with `own`, which may be NULL. */
GArray *option_entries_new(const GOptionEntry *own);
const GOptionEntry *option_entries_find(const GArray *entries, const char *long_name);

/* Appends the flags of a benchmark, or for NULL of a matrix, but for names that are there. */
void bench_flags_add(GArray *entries, const Benchmark *benchmark);

/* A context in which those flags are collected in `typed`. */
GOptionContext *bench_flags_context(const char *operands, Axes *typed);

/* The parameter that a flag of the benchmark's, or for NULL of a matrix's, sets; or NULL. */
const Param *bench_flags_param(const Benchmark *benchmark, const char *long_name);

/* Appends them to the command line of a benchmark. */
void bench_flags_write(const Axes *typed, GStrvBuilder *command);
