#include "results/csv.h"

#include <errno.h>
#include <string.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

typedef enum { AT_FIELD_START, IN_PLAIN, IN_QUOTES, AFTER_QUOTE } State;

CsvReader csv_reader_new(FILE *file)
{
    return (CsvReader){
        .file = file, .text = g_string_new(NULL), .fields = g_ptr_array_new(), .next_line = 1};
}

void csv_reader_clear(CsvReader *reader)
{
    g_string_free(reader->text, TRUE);
    g_ptr_array_unref(reader->fields);
}

/* The next byte, with every kind of line end as one '\n'. */
static int next_byte(CsvReader *reader)
{
    int c = getc_unlocked(reader->file);
    if (c == '\r') {
        int after = getc_unlocked(reader->file);
        if (after != '\n')
            ungetc(after, reader->file);
        c = '\n';
    }
    reader->next_line += c == '\n';
    return c;
}

/* Takes one byte that does not end the record. */
static bool consume(GString *text, State *state, char c, GError **error)
{
    if (c == '\0')
        return fail(error, EXIT_BAD_INPUT, "this is not UTF-8 text: it holds a NUL byte");
    if (text->len >= CSV_MAX_RECORD_BYTES)
        return fail(error, EXIT_BAD_INPUT, "the row is longer than 1 MiB; is a quote left open?");

    if (*state == IN_QUOTES) {
        if (c == '"')
            *state = AFTER_QUOTE;
        else
            g_string_append_c(text, c);
    } else if (c == ',') {
        g_string_append_c(text, '\0');
        *state = AT_FIELD_START;
    } else if (c == '"' && *state != IN_PLAIN) {
        if (*state == AFTER_QUOTE)
            g_string_append_c(text, '"');
        *state = IN_QUOTES;
    } else if (*state == AFTER_QUOTE) {
        return fail(error, EXIT_BAD_INPUT, "text follows a closing quote");
    } else {
        g_string_append_c(text, c);
        *state = IN_PLAIN;
    }
    return true;
}

/* Reads one record into `text`. Returns false when the file has no more. */
static bool read_record(CsvReader *reader, GError **error)
{
    GString *text = g_string_truncate(reader->text, 0);
    reader->line = reader->next_line;
    State state = AT_FIELD_START;
    int c = 0;
    while ((c = next_byte(reader)) != EOF && (c != '\n' || state == IN_QUOTES)) {
        if (!consume(text, &state, (char)c, error))
            return false;
        if (text->len == strlen(byte_order_mark) && strcmp(text->str, byte_order_mark) == 0 &&
            state == IN_PLAIN) {
            g_string_truncate(text, 0);
            state = AT_FIELD_START;
        }
    }
    if (ferror(reader->file))
        return fail(error, EXIT_BAD_INPUT, "%s", g_strerror(errno));
    if (state == IN_QUOTES)
        return fail(error, EXIT_BAD_INPUT,
                    "the file ends inside a quoted field; was it cut short?");
    return c != EOF || text->len;
}

bool csv_next(CsvReader *reader, GError **error)
{
    while (read_record(reader, error)) {
        GString *text = reader->text;
        bool blank = true;
        g_ptr_array_set_size(reader->fields, 0);
        for (char *field = text->str; field <= text->str + text->len;) {
            size_t length = strlen(field);
            if (!g_utf8_validate_len(field, length, NULL))
                return fail(error, EXIT_BAD_INPUT, "field %u is not UTF-8 text",
                            reader->fields->len + 1);
            g_ptr_array_add(reader->fields, field);
            blank &= !field[strspn(field, " \t")];
            field += length + 1;
        }
        if (!blank)
            return true;
    }
    return false;
}

void csv_write_field(const char *text, GString *out)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (!strpbrk(valid, ",\"\r\n")) {
        g_string_append(out, valid);
        return;
    }
    g_string_append_c(out, '"');
    for (const char *c = valid; *c; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
}
