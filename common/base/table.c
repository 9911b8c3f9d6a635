#include "base/table.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    char *header[2];
    Align align;
    glong width;
} Column;

struct Table {
    GArray *columns;
    GPtrArray *cells;
};

static void column_clear(gpointer data)
{
    Column *column = data;
    g_free(column->header[0]);
    g_free(column->header[1]);
}

static void column_fit(Column *column, const char *text)
{
    column->width = MAX(column->width, g_utf8_strlen(text, -1));
}

Table *table_new(void)
{
    Table *table = g_new(Table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(table->columns, column_clear);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void table_column(Table *table, const char *header, Align align)
{
    const char *newline = strchr(header, '\n');
    Column column = {
        .header = {g_strndup(header, newline ? newline - header : 0),
                   g_strdup(newline ? newline + 1 : header)},
        .align = align,
    };
    column_fit(&column, column.header[0]);
    column_fit(&column, column.header[1]);
    g_array_append_val(table->columns, column);
}

void table_cell(Table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *cell = g_strdup_vprintf(format, args);
    va_end(args);
    guint position = table->cells->len % table->columns->len;
    column_fit(&g_array_index(table->columns, Column, position), cell);
    g_ptr_array_add(table->cells, cell);
}

void table_mib(Table *table, int64_t bytes)
{
    if (bytes == UNKNOWN)
        table_cell(table, "-");
    else
        table_cell(table, "%.1f", shown_mib(bytes));
}

void table_end_row(Table *table)
{
    while (table->cells->len % table->columns->len)
        table_cell(table, "-");
}

static void append_cell(GString *line, const Column *column, const char *text)
{
    int padding = (int)(column->width - g_utf8_strlen(text, -1));
    int before = column->align == ALIGN_RIGHT ? padding : 0;
    g_string_append_printf(line, "%*s%s%*s  ", before, "", text, padding - before, "");
}

/* Moves `line` to `out`, unless it is blank. */
static void flush_line(GString *line, GString *out)
{
    if (*g_strchomp(line->str))
        g_string_append_printf(out, "%s\n", line->str);
    g_string_truncate(line, 0);
}

void table_write(const Table *table, GString *out)
{
    const Column *columns = &g_array_index(table->columns, Column, 0);
    guint count = table->columns->len;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int half = 0; half < 2; half++) {
        for (guint i = 0; i < count; i++)
            append_cell(line, &columns[i], columns[i].header[half]);
        flush_line(line, out);
    }
    for (guint first = 0; first + count <= table->cells->len && count; first += count) {
        for (guint i = 0; i < count; i++)
            append_cell(line, &columns[i], table->cells->pdata[first + i]);
        flush_line(line, out);
    }
}
