/* A text table whose columns are as wide as their widest cell. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Table Table;

/* A header may have two lines. One that starts with '<' is aligned left, and NULL is left out. */
#define TABLE_OF(...) table_new((const char *[]){__VA_ARGS__, ""})
Table *table_new(const char *const *headers); /* up to an empty one */
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* One more, before any cell. */
void table_column(Table *table, const char *header);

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
