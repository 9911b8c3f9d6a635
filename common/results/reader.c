#include "results/reader.h"

#include "results/csv.h"

#include <errno.h>

static const Column *column_named(const char *name)
{
    for (const Column *column = columns; column->name; column++) {
        if (g_ascii_strcasecmp(column->name, name) == 0)
            return column;
    }
    return NULL;
}

/* Fills `layout` with the Column of each field, or NULL for one that we do not know. */
static bool read_header(const GPtrArray *fields, GPtrArray *layout, GError **error)
{
    for (guint i = 0; i < fields->len; i++) {
        const Column *column = column_named(g_strstrip((char *)fields->pdata[i]));
        if (column && g_ptr_array_find(layout, column, NULL))
            return fail(error, EXIT_BAD_INPUT, "the header has the column %s twice", column->name);
        g_ptr_array_add(layout, (Column *)column);
    }
    for (const Column *column = columns; column->name; column++) {
        if (column->required && !g_ptr_array_find(layout, column, NULL))
            return fail(
                error, EXIT_BAD_INPUT,
                "the header has no column %s; expected a benchmark's comma-separated output",
                column->name);
    }
    return true;
}

/* A later schema may have other columns and values, so say that before complaining of those. */
static bool check_schema(const GPtrArray *fields, const GPtrArray *layout, GError **error)
{
    const Column *column = &columns[0];
    guint position = 0;
    Row row = {0};
    if (!g_ptr_array_find((GPtrArray *)layout, column, &position) || position >= fields->len ||
        !row_parse_field(&row, column, fields->pdata[position], NULL) ||
        row.schema <= SCHEMA_VERSION)
        return true;
    return fail(error, EXIT_BAD_INPUT, "schema %d is from a newer ncclmem; this one reads up to %d",
                (int)row.schema, SCHEMA_VERSION);
}

static bool read_row(const GPtrArray *fields, const GPtrArray *layout, Row *row, GError **error)
{
    for (guint i = 0; i < fields->len; i++)
        g_strstrip((char *)fields->pdata[i]);
    if (!check_schema(fields, layout, error))
        return false;
    if (fields->len != layout->len)
        return fail(error, EXIT_BAD_INPUT, "the row has %u fields but the header has %u%s",
                    fields->len, layout->len,
                    fields->len < layout->len ? "; was the file cut short?" : "");
    for (guint i = 0; i < fields->len; i++) {
        const Column *column = layout->pdata[i];
        if (column && !row_parse_field(row, column, fields->pdata[i], error)) {
            g_prefix_error(error, "column %s: ", column->name);
            return false;
        }
    }
    return true;
}

/* Where files were joined with cat. */
static bool repeats_header(const GPtrArray *fields, const GPtrArray *layout)
{
    guint position = 0;
    g_ptr_array_find((GPtrArray *)layout, &columns[0], &position);
    return position < fields->len && column_named(fields->pdata[position]);
}

static void read_records(CsvReader *csv, RowVisitor *visit, void *data, GError **error)
{
    g_autoptr(GPtrArray) layout = g_ptr_array_new();
    const Row blank = row_blank();
    bool valid = true;
    while (valid && csv_next(csv, error)) {
        if (!layout->len || repeats_header(csv->fields, layout)) {
            g_ptr_array_set_size(layout, 0);
            valid = read_header(csv->fields, layout, error);
        } else {
            Row row = blank;
            valid =
                read_row(csv->fields, layout, &row, error) && visit(&row, csv->line, data, error);
        }
    }
    if (!layout->len && !*error)
        error_set(error, EXIT_BAD_INPUT, "the file is empty");
}

bool rows_read(FILE *file, const char *source, RowVisitor *visit, void *data, GError **error)
{
    g_auto(CsvReader) csv = csv_reader_new(file);
    GError *cause = NULL;
    read_records(&csv, visit, data, &cause);
    if (!cause)
        return true;
    g_propagate_prefixed_error(error, cause, "%s:%u: ", source, csv.line);
    return false;
}

static bool add_row(const Row *row, guint line, void *results, GError **error)
{
    return results_add(results, row, line, error);
}

Results *results_read_file(FILE *file, const char *source, GError **error)
{
    g_autoptr(Results) results = results_new(source);
    return rows_read(file, source, add_row, results, error) && results_seal(results, error)
               ? g_steal_pointer(&results)
               : NULL;
}

Results *results_read(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return results_read_file(stdin, "stdin", error);
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(error, EXIT_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    Results *results = results_read_file(file, path, error);
    fclose(file);
    return results;
}
