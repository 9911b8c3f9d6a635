#include "results/csv/csv.h"

#include <string.h>

/* The record being split. Fields are unquoted in place, and ended by a NUL. */
typedef struct {
    CsvRecord *record;
    Lines *more; /* where an open quote goes on, or NULL */
    char *at, *end;
    char delimiter;
} Cursor;

CsvRecord csv_record_new(void)
{
    return (CsvRecord){.fields = g_new(char *, CSV_MAX_FIELDS),
                       .text = g_malloc(MAX_ROW_BYTES + 1)};
}

void csv_record_clear(CsvRecord *record)
{
    g_free(record->fields);
    g_free(record->text);
}

static bool is_ascii(const char *text, gsize length)
{
    guint64 seen = 0;
    gsize i = 0;
    for (guint64 word = 0; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        seen |= word;
    }
    for (; i < length; i++)
        seen |= (guchar)text[i];
    return !(seen & 0x8080808080808080);
}

static void take_line(Cursor *cursor, const Lines *lines)
{
    cursor->end = mempcpy(cursor->end, lines->text, lines->length);
    *cursor->end = '\0';
    cursor->record->is_ascii &= is_ascii(lines->text, lines->length);
}

static bool take_next_line(Cursor *cursor, GError **error)
{
    if (!cursor->more || cursor->more->is_last)
        return fail(error, EXIT_BAD_INPUT,
                    "the file ends inside a quoted field; was it cut short?");
    if (!lines_next(cursor->more, error))
        return false;
    if (cursor->end - cursor->record->text + cursor->more->length >= MAX_ROW_BYTES)
        return fail(error, EXIT_BAD_INPUT, "the row is longer than 1 MiB; is a quote left open?");
    *cursor->end++ = '\n';
    take_line(cursor, cursor->more);
    return true;
}

/* Moves from an opening quote to the field's end. Sets `*stop` to the end of its text. */
static bool unquote(Cursor *cursor, char **stop, GError **error)
{
    *stop = cursor->at++;
    for (bool closed = false; !closed;) {
        gsize length = strchrnul(cursor->at, '"') - cursor->at;
        memmove(*stop, cursor->at, length);
        *stop += length;
        cursor->at += length;
        if (!*cursor->at) {
            if (!take_next_line(cursor, error))
                return false;
        } else if (*++cursor->at == '"') {
            *(*stop)++ = *cursor->at++;
        } else {
            closed = true;
        }
    }
    cursor->at += strspn(cursor->at, " ");
    return !*cursor->at || *cursor->at == cursor->delimiter ||
           fail(error, EXIT_BAD_INPUT, "text follows a closing quote");
}

/* DOS's `copy` ends a file with Ctrl-Z. */
static bool is_blank(char c)
{
    return (guchar)c <= ' ' && (g_ascii_isspace(c) || c == '\x1A');
}

static void add_field(CsvRecord *record, char *start, char *stop)
{
    while (stop > start && is_blank(stop[-1]))
        stop--;
    *stop = '\0';
    while (is_blank(*start))
        start++;
    record->fields[record->count++] = start;
    record->filled += start < stop;
}

static bool take_field(Cursor *cursor, GError **error)
{
    while (*cursor->at == ' ')
        cursor->at++;
    char *start = cursor->at;
    char *stop = NULL;
    cursor->record->ends_in_quote = *start == '"';
    if (*start != '"')
        stop = cursor->at = strchrnul(start, cursor->delimiter);
    else if (!unquote(cursor, &stop, error))
        return false;
    add_field(cursor->record, start, stop);
    cursor->at++;
    return true;
}

/* Takes fields while they have no quote or blank at either end, in a loop that is kept tight. */
static void take_bare_fields(Cursor *cursor)
{
    CsvRecord *record = cursor->record;
    char **fields = record->fields;
    guint count = record->count;
    guint filled = record->filled;
    char delimiter = cursor->delimiter;
    char *start = cursor->at;
    while (count < CSV_MAX_FIELDS && ((guchar)*start > '"' || *start == delimiter)) {
        char *stop = start[0] == delimiter   ? start
                     : start[1] == delimiter ? start + 1
                                             : strchrnul(start, delimiter);
        if (!*stop || (stop > start && (guchar)stop[-1] <= ' '))
            break;
        *stop = '\0';
        fields[count++] = start;
        filled += stop > start;
        start = stop + 1;
    }
    record->count = count;
    record->filled = filled;
    cursor->at = start;
}

static bool split(CsvRecord *record, const Lines *lines, Lines *more, char delimiter,
                  GError **error)
{
    Cursor cursor = {record, more, record->text, record->text, delimiter};
    record->count = record->filled = 0;
    record->is_ascii = true;
    take_line(&cursor, lines);
    while (cursor.at <= cursor.end) {
        take_bare_fields(&cursor);
        if (record->count == CSV_MAX_FIELDS)
            return fail(error, EXIT_BAD_INPUT, "the row has over %d fields", CSV_MAX_FIELDS);
        if (!take_field(&cursor, error))
            return false;
    }
    return true;
}

bool csv_read(CsvRecord *record, Lines *lines, char delimiter, GError **error)
{
    return split(record, lines, lines, delimiter, error);
}

bool csv_split_line(CsvRecord *record, const Lines *lines, char delimiter)
{
    return split(record, lines, NULL, delimiter, NULL);
}

bool csv_is_missing(const char *field)
{
    static const char *const words[] = {"NaN",  "nan",  "NA",   "N/A",  "n/a", "#N/A",
                                        "<NA>", "NULL", "null", "None", "\\N", NULL};
    return !*field || (!csv_is_plain(field) && g_strv_contains(words, field));
}

/* Text that starts with apostrophes counts too, so that taking one off is never a guess. */
static bool needs_guard(const char *text)
{
    text += strspn(text, "'");
    return *text && (strchr("=+-@", *text) || is_blank(*text) || csv_is_missing(text));
}

const char *csv_unguard(const char *field)
{
    return field + (*field == '\'' && needs_guard(field));
}

void csv_write_field(const char *text, GString *out)
{
    g_autofree char *guarded = g_strconcat(needs_guard(text) ? "'" : "", text, NULL);
    g_autofree char *valid = g_utf8_make_valid(guarded, -1);
    /* Spreadsheets split at semicolons and tabs too. */
    if (!strpbrk(valid, ",;\t\"\r\n")) {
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
