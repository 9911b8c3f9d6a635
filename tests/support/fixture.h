/* Result rows for tests, written from a short description and read back as a user's file would be.
 */
#pragma once

#include "gate/rules.h"
#include "results/csv/reader.h"

#include <string.h>

typedef struct {
    const char *label; /* a version, unless `edit` gives `nccl` another */
    /*
     * The steps after the set-up, as words: "init=100 capture#1=2,6 destroy=oom". Each gives the
     * MiB that ranks 0, 1 ... gain, the last value standing for the rest, or the status of them
     * all.
     */
    const char *steps;
    int ranks; /* 2 when left out */
    int repeat;
    const char *params;
    void (*edit)(Row *row); /* may drop the row, by making its `schema` UNKNOWN */
} Run;

/* RUNS({"2.18.3", "init=100"}, {...}) */
#define RUNS(...) ((const Run[]){__VA_ARGS__, {0}})

/* Edits for a Run. */
void on_other_gpu(Row *row);
void all_disturbed(Row *row);
void all_divided(Row *row);
void without_last_row(Row *row); /* of rank 1 */

char *fixture_csv(const Run *runs);

/* NULL, with the error set, when the text is refused. The file is called test.csv. */
Results *fixture_parse(const char *text, size_t length, GError **error);

/* The rows of a file that can be read, as a benchmark would write them. */
char *fixture_rewrite(const char *text, size_t length);

Results *fixture_results(const Run *runs);

/* The gate's exit code, and its report as text. */
ExitCode fixture_judge(const Run *baseline_runs, const Run *current_runs, const Rules *rules,
                       char **report);

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            g_error("%s:%d: no \"%s\" in:\n%s", __FILE__, __LINE__, part, text);                   \
    } while (0)

#define assert_lacks(text, part)                                                                   \
    do {                                                                                           \
        if (strstr(text, part))                                                                    \
            g_error("%s:%d: \"%s\" is in:\n%s", __FILE__, __LINE__, part, text);                   \
    } while (0)

/* For property tests: the same numbers on every run, unless NCCLMEM_TEST_SEED chooses others. */
GRand *fixture_random(void);

/* Up to `longest` bytes, of any value but 0, with those in `favoured` far the most likely. */
char *fixture_noise(GRand *random, int longest, const char *favoured);
