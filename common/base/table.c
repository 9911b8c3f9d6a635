#include "base/table.h"

#include "base/text.h"

#include <string.h>

struct Table {
    GArray *aligns;   /* for each column, whether it is aligned left */
    GPtrArray *cells; /* row by row. The first two rows are the header. */
};

Table *table_new(const char *const *headers)
{
    Table *table =
        NEW(Table, .aligns = g_array_new(FALSE, FALSE, sizeof(bool)), .cells = owning_array_new());
    for (; !*headers || **headers; headers++) {
        if (*headers)
            table_column(table, *headers);
    }
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->aligns);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void table_column(Table *table, const char *header)
{
    bool is_left = *header == '<';
    header += is_left;
    const char *newline = strchr(header, '\n');
    g_ptr_array_insert(table->cells, (int)table->aligns->len,
                       g_strndup(header, newline ? newline - header : 0));
    g_ptr_array_add(table->cells, g_strdup(newline ? newline + 1 : header));
    g_array_append_val(table->aligns, is_left);
}

void table_cell(Table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(table->cells, g_strdup_vprintf(format, args));
    va_end(args);
}

void table_mib(Table *table, int64_t bytes)
{
    if (bytes == UNKNOWN)
        table_cell(table, "-");
    else
        table_cell(table, "%.1f", shown_mib(bytes));
}

void table_range(Table *table, ByteRange range)
{
    if (range.least == range.most)
        table_mib(table, range.most);
    else
        table_cell(table, "%.1f to %.1f", shown_mib(range.least), shown_mib(range.most));
}

void table_end_row(Table *table)
{
    while (table->cells->len % table->aligns->len)
        table_cell(table, "-");
}

void table_write(const Table *table, GString *out)
{
    guint count = table->aligns->len;
    g_autofree glong *widths = g_new0(glong, count);
    for (guint i = 0; i < table->cells->len; i++)
        widths[i % count] = MAX(widths[i % count], g_utf8_strlen(table->cells->pdata[i], -1));
    for (guint first = 0; count && first + count <= table->cells->len; first += count) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint i = 0; i < count; i++) {
            const char *text = table->cells->pdata[first + i];
            int padding = (int)(widths[i] - g_utf8_strlen(text, -1));
            int before = g_array_index(table->aligns, bool, i) ? 0 : padding;
            g_string_append_printf(line, "%*s%s%*s  ", before, "", text, padding - before, "");
        }
        if (*g_strchomp(line->str))
            g_string_append_printf(out, "%s\n", line->str);
    }
}
