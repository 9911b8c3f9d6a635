#include "results/csv/csv.h"

#include <string.h>

/* The row being split. Fields are unquoted in place, and ended by a NUL. */
typedef struct {
    CsvFields *fields;
    Lines *more; /* where an open quote goes on, or NULL */
    char *at, *end;
    char delimiter;
} Cursor;

/* A word at a time, which makes the gate a tenth faster than to validate every line. */
static bool is_ascii(const char *text, gsize length)
{
    guint64 seen = 0;
    for (guint64 word = 0, at = 0; at < length; at += sizeof word, seen |= word)
        memcpy(&word, text + MIN(at, length - sizeof word), sizeof word);
    return !(seen & 0x8080808080808080);
}

static void take_line(Cursor *cursor, const Lines *lines)
{
    cursor->end = mempcpy(cursor->end, lines->text, lines->length);
    *cursor->end = '\0';
    if (lines->length < sizeof(guint64) || !is_ascii(lines->text, lines->length))
        cursor->fields->is_utf8 &= g_utf8_validate_len(lines->text, lines->length, NULL);
}

static bool take_next_line(Cursor *cursor, GError **error)
{
    if (!cursor->more || cursor->more->is_last)
        return fail(error, EXIT_BAD_INPUT,
                    "the file ends inside a quoted field; was it cut short?");
    if (!lines_next(cursor->more, error))
        return false;
    if (cursor->end - cursor->fields->text + cursor->more->length >= MAX_ROW_BYTES)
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

static void add_field(CsvFields *fields, char *start, char *stop)
{
    while (stop > start && is_blank(stop[-1]))
        stop--;
    *stop = '\0';
    while (is_blank(*start))
        start++;
    fields->values[fields->count++] = start;
    fields->filled += start < stop;
}

static bool take_field(Cursor *cursor, GError **error)
{
    while (*cursor->at == ' ')
        cursor->at++;
    char *start = cursor->at;
    char *stop = NULL;
    cursor->fields->ends_in_quote = *start == '"';
    if (*start != '"')
        stop = cursor->at = strchrnul(start, cursor->delimiter);
    else if (!unquote(cursor, &stop, error))
        return false;
    add_field(cursor->fields, start, stop);
    cursor->at++;
    return true;
}

bool csv_read(CsvFields *fields, Lines *lines, char delimiter, CsvExtent extent, GError **error)
{
    Cursor cursor = {fields, extent == CSV_WHOLE_ROW ? lines : NULL, fields->text, fields->text,
                     delimiter};
    fields->count = fields->filled = 0;
    fields->is_utf8 = true;
    take_line(&cursor, lines);
    while (cursor.at <= cursor.end) {
        if (fields->count == CSV_MAX_FIELDS)
            return fail(error, EXIT_BAD_INPUT, "the row has over %d fields", CSV_MAX_FIELDS);
        if (!take_field(&cursor, error))
            return false;
    }
    return true;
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
    g_autoptr(GString) field = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(guarded, -1);
    g_string_replace(g_string_assign(field, valid), "\"", "\"\"", 0);
    /* Spreadsheets split at semicolons and tabs too. */
    const char *quote = strpbrk(valid, ",;\t\"\r\n") ? "\"" : "";
    g_string_append(g_string_append(g_string_append(out, quote), field->str), quote);
}
