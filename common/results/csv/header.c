#include "results/csv/header.h"

#include "results/csv/number.h"

/* A row fills 13 fields at the least, and a header names 21 columns. */
#define MOST_FIELDS_OF_A_TITLE 9
#define FEWEST_NAMES_OF_A_HEADER 5

/* In any case, and as words: "GPU held bytes". */
static bool spells(const char *text, const char *name)
{
    while (*name &&
           (g_ascii_tolower(*text) == *name || (*name == '_' && (*text == ' ' || *text == '-')))) {
        text++;
        name++;
    }
    return !*name && !*text;
}

static const Column *column_named(const char *text)
{
    for (const Column *column = columns; column->name; column++) {
        if (spells(text, column->name))
            return column;
    }
    return NULL;
}

LineKind line_kind(Lines *lines, CsvFields *fields, char *delimiter)
{
    LineKind kind = LINE_TITLE;
    for (const char *each = ",;\t|"; *each; each++) {
        if (csv_read(fields, lines, *each, CSV_ONE_LINE, NULL) && !fields->filled)
            return LINE_BLANK;
        guint names = 0;
        for (guint i = 0; i < fields->count; i++)
            names += column_named(fields->values[i]) != NULL;
        *delimiter = *each;
        if (names >= FEWEST_NAMES_OF_A_HEADER)
            return LINE_HEADER;
        if (fields->filled > MOST_FIELDS_OF_A_TITLE)
            kind = LINE_ROW;
    }
    return kind;
}

bool header_read(Header *header, const CsvFields *fields, char delimiter, GError **error)
{
    g_ptr_array_set_size(header->columns, 0);
    header->delimiter = delimiter;
    header->decimal_mark = 0;
    header->blank = row_blank();
    header->fewest_fields = fields->count;
    for (guint i = 0; i < fields->count; i++) {
        const Column *column = column_named(fields->values[i]);
        if (column && g_ptr_array_find(header->columns, column, NULL))
            return fail(error, EXIT_BAD_INPUT, "the header has the column %s twice", column->name);
        g_ptr_array_add(header->columns, (Column *)column);
    }
    for (const Column *column = columns; column->name; column++) {
        if (column->required && !g_ptr_array_find(header->columns, column, NULL))
            return fail(error, EXIT_BAD_INPUT, "the header has no column %s", column->name);
    }
    return true;
}

/* A later schema may have other columns and values, so say that before complaining of those. */
static bool check_schema(const Header *header, const CsvFields *fields, GError **error)
{
    guint position = 0;
    int64_t schema = 0;
    g_ptr_array_find(header->columns, &columns[0], &position);
    if (position >= fields->count || !number_read_plain(fields->values[position], &schema) ||
        schema <= SCHEMA_VERSION)
        return true;
    return fail(error, EXIT_BAD_INPUT,
                "schema %" G_GINT64_FORMAT " is from a newer ncclmem; this one reads up to %d",
                schema, SCHEMA_VERSION);
}

/* Excel leaves out empty fields at the end of some rows. A last row that alone is short was cut. */
static bool check_length(Header *header, const CsvFields *fields, const Lines *lines,
                         GError **error)
{
    guint wanted = header->columns->len;
    bool fits =
        fields->count == wanted || (fields->count < wanted && lines->is_ended &&
                                    (!lines->is_last || fields->count >= header->fewest_fields));
    for (guint i = fields->count; i < wanted; i++) {
        const Column *column = header->columns->pdata[i];
        fits &= !column || (column->kind == COLUMN_TEXT && !column->required);
    }
    if (!fits)
        return fail(error, EXIT_BAD_INPUT, "the row has %u fields but the header has %u%s",
                    fields->count, wanted,
                    fields->count < wanted ? "; was the file cut short?" : "");
    header->fewest_fields = MIN(header->fewest_fields, fields->count);
    return true;
}

/* Editors drop the last line end, so go by whether the last field could have been longer. */
static bool check_end(const Header *header, const CsvFields *fields, const Row *row, GError **error)
{
    const Column *column = header->columns->pdata[fields->count - 1];
    bool is_whole = !column || column == &columns[0] || fields->ends_in_quote ||
                    (column->kind == COLUMN_CHOICE && *fields->values[fields->count - 1]);
    if (column && column->offset == offsetof(Row, note))
        is_whole = row->status == STATUS_OK && !*row->note;
    return is_whole ||
           fail(error, EXIT_BAD_INPUT,
                "the file ends in column %s with no line end; was it cut short? If not, add one",
                column->name);
}

static bool check_encoding(const Header *header, const CsvFields *fields, GError **error)
{
    for (guint i = 0; !fields->is_ascii && i < fields->count; i++) {
        const Column *column = header->columns->pdata[i];
        if (column && !g_utf8_validate(fields->values[i], -1, NULL))
            return fail(error, EXIT_BAD_INPUT,
                        "column %s: this is not UTF-8 text; save the file as \"CSV UTF-8\"",
                        column->name);
    }
    return true;
}

bool header_read_row(Header *header, const CsvFields *fields, const Lines *lines, Row *row,
                     GError **error)
{
    for (guint i = 0; !header->decimal_mark && i < MIN(fields->count, header->columns->len); i++) {
        const Column *column = header->columns->pdata[i];
        if (column && column->kind == COLUMN_NUMBER)
            header->decimal_mark = number_decimal_mark(fields->values[i]);
    }
    *row = header->blank;
    return check_schema(header, fields, error) && check_length(header, fields, lines, error) &&
           check_encoding(header, fields, error) &&
           row_parse(row, (const Column *const *)header->columns->pdata, fields->values,
                     fields->count, header->decimal_mark, error) &&
           (lines->is_ended || check_end(header, fields, row, error));
}
