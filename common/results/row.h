/* One row of a result file, and the table of its columns. docs/formats.md describes them. */
#pragma once

#include "model/circumstances.h"
#include "model/key.h"
#include "model/sample.h"
#include "model/status.h"

#define SCHEMA_VERSION 1

/* How a row's GPU figure was taken. */
typedef enum {
    READING_DEVICE,
    READING_PROCESS,
    READING_DIVIDED,
    READING_DISTURBED,
} Reading;

/* Indexed by Status and by Reading, and NULL-terminated. */
extern const char *const status_names[];
extern const char *const reading_names[];

/* Strings are borrowed, and never NULL. A number that is not known is UNKNOWN. */
typedef struct {
    int64_t schema;
    const char *bench, *params, *env, *label, *nccl, *fabric;
    int64_t ranks, nodes;
    int64_t repeat, rank, seq, steps;
    const char *step, *kind, *comm;
    int64_t index;
    int64_t status, reading;
    int64_t gpu_delta_bytes, gpu_held_bytes;
    int64_t gpu_device_bytes, gpu_process_bytes, gpu_nvml_device_bytes, gpu_total_bytes;
    HostLevels host;
    int64_t stack_limit_bytes;
    int64_t microseconds, bus_bytes_per_s;
    Facts facts;
    const char *note;
} Row;

typedef enum { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_CHOICE, COLUMN_SECONDS } ColumnKind;

typedef struct {
    const char *name;
    size_t offset; /* in Row */
    const char *const *choices;
    int64_t min, max;
    ColumnKind kind;
    bool required;  /* in the header */
    bool mandatory; /* in every row */
    bool is_aside;  /* no verdict rests on it, so a figure that is in doubt is just unknown */
} Column;

/* In the order in which they are written. The list ends with an empty entry. */
extern const Column columns[];

static inline CaseKey row_key(const Row *row)
{
    return (CaseKey){row->bench,  row->params,     row->env,
                     row->fabric, (int)row->ranks, (int)row->nodes};
}

/* A row in which nothing is known. */
Row row_blank(void);

/*
 * Reads fields into a blank row, which borrows those that are strings. `layout` has the Column of
 * each, or NULL for one to leave out.
 */
bool row_parse(Row *row, const Column *const *layout, char *const *fields, guint count,
               char decimal_mark, GError **error);

/* Each appends one line of CSV. */
void row_write_header(GString *out);
void row_write(const Row *row, GString *out);
