#include "results/csv/reader.h"

#include "results/csv/csv.h"
#include "results/csv/number.h"

#include <errno.h>
#include <unistd.h>

/* Lines that are not rows, such as a title or Excel's `sep=`, may stand above a header. */
#define MAX_TITLE_LINES 100

/* A row fills 13 fields at the least, and a header names 21 columns. */
#define MOST_FIELDS_OF_A_TITLE 9
#define FEWEST_NAMES_OF_A_HEADER 5

/* A build may be named by its date, but not with slashes, nor in the years that a patch gives. */
#define DATE_FROM_VERSION                                                                          \
    "\\d+/\\d+/\\d+|\\d\\d?[.-]\\d\\d?[.-]20[01]\\d$|20[01]\\d[.-]\\d\\d?[.-]\\d\\d?( |$)"
#define ANY_DATE                                                                                   \
    "\\d+[-/ ]\\w+[-/ ]\\d+|\\d\\d?[-/ ][A-Z][a-z]{2}$|0\\d\\.|\\d\\d?\\.\\d\\d?\\.\\d{4}"
#define NUMBER "\\d{4,}(\\.0+)?$|\\d+(,\\d+)+$|\\d\\d?(\\.\\d{3})+$|[\\d.,]+E\\+\\d+$"

typedef enum {
    LINE_BLANK,
    LINE_TITLE, /* too little to be a row */
    LINE_HEADER,
    LINE_ROW,
} LineKind;

typedef struct {
    Lines lines;
    CsvFields *fields;
    Row blank;
    RowVisitor *visit;
    void *data;
    guint line;         /* the one that an error is about */
    guint rowless_line; /* of a header that has no row yet, or 0 */
    bool is_joined;     /* there has been more than one header */
    /* What the first title is as an error, until a header follows it. */
    GError *stray;
    guint stray_line;
    /* Of the latest header. */
    GPtrArray *columns;  /* the Column of each field, or NULL for one that we do not know */
    char delimiter;      /* 0 until a header is read */
    char decimal_mark;   /* 0 until a number shows it */
    guint fewest_fields; /* of the rows so far */
} Reader;

/* In any case, and as words: "GPU held bytes". */
static const Column *column_named(const char *text)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(text, -1), " -", '_');
    for (const Column *column = columns; column->name; column++) {
        if (g_str_equal(name, column->name))
            return column;
    }
    return NULL;
}

/* What the current line looks like. For a header, it sets `*delimiter` and fills the fields. */
static LineKind line_kind(Reader *reader, char *delimiter)
{
    CsvFields *fields = reader->fields;
    LineKind kind = LINE_TITLE;
    for (const char *each = ",;\t|"; *each; each++) {
        if (csv_read(fields, &reader->lines, *each, CSV_ONE_LINE, NULL) && !fields->filled)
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

static bool read_header(Reader *reader, char delimiter, GError **error)
{
    g_ptr_array_set_size(reader->columns, 0);
    reader->delimiter = delimiter;
    reader->decimal_mark = 0;
    reader->fewest_fields = reader->fields->count;
    for (guint i = 0; i < reader->fields->count; i++) {
        const Column *column = column_named(reader->fields->values[i]);
        if (column && g_ptr_array_find(reader->columns, column, NULL))
            return fail(error, EXIT_BAD_INPUT, "the header has the column %s twice", column->name);
        g_ptr_array_add(reader->columns, (Column *)column);
    }
    for (const Column *column = columns; column->name; column++) {
        if (column->required && !g_ptr_array_find(reader->columns, column, NULL))
            return fail(error, EXIT_BAD_INPUT, "the header has no column %s", column->name);
    }
    return true;
}

/* A later schema may have other columns and values, so say that before complaining of those. */
static bool check_schema(const Reader *reader, GError **error)
{
    guint position = 0;
    int64_t schema = 0;
    g_ptr_array_find(reader->columns, &columns[0], &position);
    if (position >= reader->fields->count ||
        !number_read_plain(reader->fields->values[position], &schema) || schema <= SCHEMA_VERSION)
        return true;
    return fail(error, EXIT_BAD_INPUT,
                "schema %" G_GINT64_FORMAT " is from a newer ncclmem; this one reads up to %d",
                schema, SCHEMA_VERSION);
}

/* Excel leaves out empty fields at the end of some rows. A last row that alone is short was cut. */
static bool check_length(Reader *reader, GError **error)
{
    guint count = reader->fields->count;
    guint wanted = reader->columns->len;
    bool fits = count == wanted || (count < wanted && reader->lines.is_ended &&
                                    (!reader->lines.is_last || count >= reader->fewest_fields));
    for (guint i = count; i < wanted; i++) {
        const Column *column = reader->columns->pdata[i];
        fits &= !column || (column->kind == COLUMN_TEXT && !column->required);
    }
    if (!fits)
        return fail(error, EXIT_BAD_INPUT, "the row has %u fields but the header has %u%s", count,
                    wanted, count < wanted ? "; was the file cut short?" : "");
    reader->fewest_fields = MIN(reader->fewest_fields, count);
    return true;
}

/* Editors drop the last line end, so go by whether the last field could have been longer. */
static bool check_end(const Reader *reader, const Row *row, GError **error)
{
    guint last = reader->fields->count - 1;
    const Column *column = reader->columns->pdata[last];
    bool is_whole = !column || column == &columns[0] || reader->fields->ends_in_quote ||
                    (column->kind == COLUMN_CHOICE && *reader->fields->values[last]);
    if (column && column->offset == offsetof(Row, note))
        is_whole = row->status == STATUS_OK && !*row->note;
    return is_whole ||
           fail(error, EXIT_BAD_INPUT,
                "the file ends in column %s with no line end; was it cut short? If not, add one",
                column->name);
}

static bool check_encoding(const Reader *reader, GError **error)
{
    for (guint i = 0; !reader->fields->is_utf8 && i < reader->fields->count; i++) {
        const Column *column = reader->columns->pdata[i];
        if (column && !g_utf8_validate(reader->fields->values[i], -1, NULL))
            return fail(error, EXIT_BAD_INPUT,
                        "column %s: this is not UTF-8 text; save the file as \"CSV UTF-8\"",
                        column->name);
    }
    return true;
}

/* The row borrows from the fields, whose last line is the current one. */
static bool read_row(Reader *reader, Row *row, GError **error)
{
    const CsvFields *fields = reader->fields;
    for (guint i = 0; !reader->decimal_mark && i < MIN(fields->count, reader->columns->len); i++) {
        const Column *column = reader->columns->pdata[i];
        if (column && column->kind == COLUMN_NUMBER)
            reader->decimal_mark = number_decimal_mark(fields->values[i]);
    }
    *row = reader->blank;
    return check_schema(reader, error) && check_length(reader, error) &&
           check_encoding(reader, error) &&
           row_parse(row, (const Column *const *)reader->columns->pdata, fields->values,
                     fields->count, reader->decimal_mark, error) &&
           (reader->lines.is_ended || check_end(reader, row, error));
}

static bool blame_stray(Reader *reader, GError **error)
{
    reader->line = reader->stray_line;
    g_propagate_error(error, g_steal_pointer(&reader->stray));
    return false;
}

static bool blame_rowless(Reader *reader, GError **error)
{
    reader->line = reader->rowless_line;
    return fail(error, EXIT_BAD_INPUT, "no row follows this header; was the file cut short?");
}

/* Takes a line that is no row under the current header, for the reason that `cause` gives. */
static bool take_other_line(Reader *reader, GError **cause, GError **error)
{
    char delimiter = 0;
    LineKind kind = reader->lines.number == reader->line ? line_kind(reader, &delimiter) : LINE_ROW;
    if (kind == LINE_BLANK)
        return true;
    if (kind == LINE_HEADER) {
        if (reader->rowless_line)
            return blame_rowless(reader, error);
        g_clear_error(&reader->stray);
        reader->is_joined = reader->delimiter;
        reader->rowless_line = reader->line;
        return read_header(reader, delimiter, error);
    }
    if (kind == LINE_ROW && !reader->delimiter)
        return fail(error, EXIT_BAD_INPUT,
                    "no header stands above this row; was it left out, or sorted with the rows?");
    if (!*cause)
        error_set(cause, EXIT_BAD_INPUT,
                  "no header follows, with the columns schema, bench and so on; expected a "
                  "benchmark's CSV");
    if (!reader->stray) {
        reader->stray = g_steal_pointer(cause);
        reader->stray_line = reader->line;
    }
    return (kind == LINE_TITLE && reader->line - reader->stray_line < MAX_TITLE_LINES) ||
           blame_stray(reader, error);
}

static bool take_line(Reader *reader, GError **error)
{
    g_autoptr(GError) cause = NULL;
    Row row;
    if (!reader->lines.length)
        return true;
    if (!reader->delimiter ||
        !csv_read(reader->fields, &reader->lines, reader->delimiter, CSV_WHOLE_ROW, &cause) ||
        !read_row(reader, &row, &cause))
        return take_other_line(reader, &cause, error);
    reader->rowless_line = 0;
    return reader->stray ? blame_stray(reader, error)
                         : reader->visit(&row, reader->line, reader->data, error);
}

static bool read_lines(Reader *reader, GError **error)
{
    while (!reader->lines.is_last) {
        reader->line = reader->lines.number + 1;
        if (!lines_next(&reader->lines, error) || !take_line(reader, error))
            return false;
    }
    if (reader->stray)
        return blame_stray(reader, error);
    if (reader->is_joined && reader->rowless_line)
        return blame_rowless(reader, error);
    reader->line = 1;
    return reader->delimiter || fail(error, EXIT_BAD_INPUT, "the file is empty");
}

/* Closes the file. */
static bool rows_read(FILE *file, const char *source, RowVisitor *visit, void *data, GError **error)
{
    Reader reader = {.lines = lines_new(file),
                     .fields = g_new(CsvFields, 1),
                     .blank = row_blank(),
                     .columns = g_ptr_array_new(),
                     .visit = visit,
                     .data = data};
    bool is_read = read_lines(&reader, error);
    lines_clear(&reader.lines);
    /* For a pipe from xz this gives its status, as pclose() would. It has said why it failed. */
    if (fclose(file) != 0 && is_read)
        is_read = fail(error, EXIT_BAD_INPUT, "it cannot be unpacked to its end");
    g_free(reader.fields);
    g_ptr_array_unref(reader.columns);
    g_clear_error(&reader.stray);
    return is_read || fail_in(error, "%s:%u: ", source, reader.line);
}

static bool check_version(const char *column, const char *text, const GRegex *mangled,
                          GError **error)
{
    return !g_regex_match(mangled, text, 0, NULL) ||
           fail(error, EXIT_BAD_INPUT,
                "column %s: '%s' is a version that a spreadsheet turned into a date or a number; "
                "import that column as text",
                column, text);
}

static gpointer compile(gpointer pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
}

/* Refuses versions that a spreadsheet made dates or numbers of, as none can be turned back. */
static bool check_versions(const Row *row, GError **error)
{
    static GOnce version_once = G_ONCE_INIT;
    static GOnce label_once = G_ONCE_INIT;
    const GRegex *version =
        g_once(&version_once, compile, (char *)DATE_FROM_VERSION "|" ANY_DATE "|" NUMBER);
    const GRegex *label = g_once(&label_once, compile, (char *)DATE_FROM_VERSION);
    return check_version("nccl", row->nccl, version, error) &&
           check_version("driver", row->facts.driver, version, error) &&
           check_version("label", row->label, label, error);
}

static bool add_row(const Row *row, guint line, void *data, GError **error)
{
    Results *results = data;
    guint cases = results->cases->len;
    guint facts = g_hash_table_size(results->facts);
    if (!results_add(results, row, line, error))
        return false;
    /* Only a row that brings a new case or new facts can bring a new version. */
    return (results->cases->len == cases && g_hash_table_size(results->facts) == facts) ||
           check_versions(row, error);
}

static Results *results_read_file(FILE *file, const char *source, GError **error)
{
    g_autoptr(Results) results = results_new(source);
    return rows_read(file, source, add_row, results, error) && results_seal(results, error)
               ? g_steal_pointer(&results)
               : NULL;
}

Results *results_read(const char *path, GError **error)
{
    bool is_stdin = g_str_equal(path, "-");
    g_autofree char *quoted = g_shell_quote(path);
    bool is_packed = g_str_has_suffix(path, ".xz") && access(path, R_OK) == 0;
    FILE *file = is_stdin    ? fdopen(dup(STDIN_FILENO), "r")
                 : is_packed ? popen(text_format("xz -dcf -- %s", quoted), "re")
                             : fopen(path, "re");
    if (!file)
        error_set(error, EXIT_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    return file ? results_read_file(file, is_stdin ? "stdin" : path, error) : NULL;
}

typedef struct {
    const char *path;
    GError *error;
} ReadTask;

static gpointer run_task(gpointer data)
{
    ReadTask *task = data;
    return results_read(task->path, &task->error);
}

bool results_read_pair(char *const paths[2], Results **first, Results **second, GError **error)
{
    if (g_str_equal(paths[0], "-") && g_str_equal(paths[1], "-"))
        return fail(error, EXIT_BAD_INPUT, "only one of the files can be stdin");
    ReadTask task = {.path = paths[1]};
    numbers_prepare_for_threads();
    GThread *thread = g_thread_try_new("reader", run_task, &task, NULL);
    *first = results_read(paths[0], error);
    *second = thread ? g_thread_join(thread) : run_task(&task);
    if (task.error)
        g_propagate_error(*first ? error : NULL, task.error);
    return *first && *second;
}

Results *results_read_text(const char *text, gsize length, const char *source, GError **error)
{
    return results_read_file(fmemopen((char *)text, length, "r"), source, error);
}

bool rows_read_text(const char *text, gsize length, const char *source, RowVisitor *visit,
                    void *data, GError **error)
{
    return rows_read(fmemopen((char *)text, length, "r"), source, visit, data, error);
}
