/* Tables of cases. Each has a heading, rows for each case, and notes on what the figures cover. */
#pragma once

#include "base/table.h"
#include "results/figures.h"

typedef struct {
    const GPtrArray *cases;
    Words *common; /* the settings that all cases have, which the heading gives */
    Words *any;    /* those that any case has */
    Words *hidden; /* parameters that the benchmark shows in a column of its own */
    bool has_settings_column;
    Table *table;
} Summary;

/*
 * `headers` are the benchmark's own columns; one that starts with "<" is of text. Both lists are
 * NULL-terminated; `hidden` may be NULL.
 */
Summary *summary_new(const GPtrArray *cases, const char *const *headers, const char *const *hidden);

/* Whether every step of the case was measured, and can be trusted. */
bool summary_has_figures(const CaseResult *item);

/* Starts a row with the cells that name the case. Cells that stay unfilled read "-". */
void summary_start_row(Summary *summary, const CaseResult *item);

/* Adds a cell: the worst rank's growth between two steps, in MiB. */
void summary_growth(Summary *summary, const CaseResult *item, Metric metric, int from, int to);

#define SPREAD_HEADER "range\nover ranks"

/* Adds a cell: "12.0 to 16.0" where the ranks differ, and else nothing. `by_rank` may be NULL. */
void summary_spread(Summary *summary, const int64_t *by_rank, int ranks);

/* The label, and the settings that tell the case from the others but for the hidden ones. */
const char *summary_case_name(const Summary *summary, const CaseResult *item);

/* Appends the title, the GPU and the settings that all cases have. */
void summary_write_heading(const Summary *summary, const char *title, GString *out);

/* Appends the heading and the table. */
void summary_write_table(Summary *summary, const char *title, GString *out);

/* Appends the transports and readings that the table covers, and the cases that it does not. */
void summary_write_notes(const Summary *summary, GString *out);

/* Appends a whole summary with a row per case. `legend` goes between the table and the notes. */
void summary_write(const GPtrArray *cases, const char *title, const char *const *headers,
                   void (*add_figures)(Summary *, const CaseResult *), const char *legend,
                   GString *out);

/* Who holds each case's GPU memory at its peak. The notes are left for the caller to write. */
Summary *owner_table_write(const GPtrArray *cases, const char *title, GString *out);

/* For any plan: what the steps of each name cost, its leak verdict and its managed memory. */
void step_table_write(const GPtrArray *cases, GString *out);

/* "Transports covered: NET/IB (emulated). Not covered: NVLS, P2P, SHM." */
const char *cases_describe_coverage(const GPtrArray *cases);
