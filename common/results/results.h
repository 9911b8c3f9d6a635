/* Rows in memory, grouped by case. Both the benchmarks' tables and the gate read them from here. */
#pragma once

#include "model/metric.h"
#include "model/plan.h"
#include "results/row.h"

#define MAX_FILE_CASES 250000

/* What is kept of a row. */
typedef struct {
    int64_t level[METRICS]; /* gpu_held_bytes, and the host's raw levels */
    int64_t gpu_delta_bytes;
    int64_t gpu_device_bytes, gpu_process_bytes, gpu_nvml_device_bytes, gpu_total_bytes;
    int64_t bus_bytes_per_s;
    const char *step, *comm, *note;
    const Facts *facts;
    int repeat, seq, rank, index;
    guint line;
    guint8 kind, status, reading;
    bool kind_is_guessed; /* from the step's name, in a file that lacks the column */
} Cell;

/* The `reading` of a cell whose row has none. */
#define READING_NONE G_MAXUINT8

/* One case under one label: all its repeats, steps and ranks. */
typedef struct {
    CaseKey key;
    const char *label, *nccl;
    int steps;
    GArray *cells;        /* of Cell */
    Circumstances *facts; /* all that its cells have, each once when it is sealed */
    bool of_nvshmem;      /* its label is that of NVSHMEM */
    guint readings;       /* a bit for each Reading that a row past the set-up has */

    /* Set by results_seal(), which also sorts the cells by repeat, step and rank. */
    int repeats;
    int setup_steps;     /* how many come first, in a case that is whole */
    const Cell *failure; /* the row that says why the case ended early, or NULL */
    const char *gap;     /* which row is missing, or NULL */
} CaseResult;

typedef struct Results {
    char *source;     /* the file's name, for messages */
    GPtrArray *cases; /* of CaseResult, in order of first appearance */
    GStringChunk *strings;
    GHashTable *by_name, *facts;
    CaseResult *latest; /* that of the row that was added last */
} Results;

Results *results_new(const char *source);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* Copies a row in; its cell is valid until the next. The error names no file or line. */
const Cell *results_add(Results *results, const Row *row, guint line, GError **error);

/* NULL when there is no such case. */
CaseResult *results_find(const Results *results, CaseKey key, const char *label);

/* After the last row. It refuses duplicates, plans that disagree and sums that do not add up. */
bool results_seal(Results *results, GError **error);

/* Whether the file is named as one from a sweep that did not finish. */
bool results_are_partial(const Results *results);

/* Whether the case has every step of every repeat and rank. Only such a case has a case_cell(). */
static inline bool case_is_whole(const CaseResult *item)
{
    return !item->failure && !item->gap;
}

/* Those of the first row, which any case has. */
static inline const Facts *case_first_facts(const CaseResult *item)
{
    return g_array_index(item->cells, Cell, 0).facts;
}

/* Whether it is of that benchmark, and not of a workload with the same name. */
static inline bool case_is_of_benchmark(const CaseResult *item, const char *name)
{
    return g_str_equal(item->key.bench, name) && !*case_first_facts(item)->workload;
}

static inline const Cell *case_cell(const CaseResult *item, int repeat, int seq, int rank)
{
    return &g_array_index(item->cells, Cell,
                          ((gsize)repeat * item->steps + seq) * item->key.ranks + rank);
}

/* Whether the step is `context` or `buffers`, which are never gated. */
bool cell_is_setup(const Cell *cell);

/* "oom at capture 7 on rank 1: NOTE" */
const char *cell_describe(const Cell *cell);

/* For hash tables of cells that go by the step's name and index. */
guint cell_step_hash(gconstpointer cell);
gboolean cell_same_step(gconstpointer left, gconstpointer right);
