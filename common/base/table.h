/* A text table whose columns are as wide as their widest cell. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Table Table;

typedef enum { ALIGN_LEFT, ALIGN_RIGHT } Align;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Add all columns before any cell. A header may have two lines. */
void table_column(Table *table, const char *header, Align align);

/* Cells fill the table row by row. */
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A cell in MiB with one decimal, or "-" when UNKNOWN. */
void table_mib(Table *table, int64_t bytes);

typedef struct {
    int64_t least, most;
} ByteRange;

/* The same, or "12.0 to 16.0" if the two differ. */
void table_range(Table *table, ByteRange range);

/* Fills the rest of an unfinished row with "-". */
void table_end_row(Table *table);

void table_write(const Table *table, GString *out);
