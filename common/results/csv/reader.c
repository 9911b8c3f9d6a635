#include "results/csv/reader.h"

#include "base/text.h"
#include "results/csv/header.h"
#include "results/csv/mangling.h"

#include <errno.h>

/* Lines that are not rows, such as a title or Excel's `sep=`, may stand above a header. */
#define MAX_TITLE_LINES 100

typedef struct {
    Lines lines;
    CsvFields *fields;
    Header header;
    RowVisitor *visit;
    void *data;
    guint line;         /* the one that an error is about */
    guint rowless_line; /* of a header that has no row yet, or 0 */
    bool is_joined;     /* there has been more than one header */
    /* What the first title is as an error, until a header follows it. */
    GError *stray;
    guint stray_line;
} Reader;

static void reader_clear(Reader *reader)
{
    lines_clear(&reader->lines);
    g_free(reader->fields);
    g_ptr_array_unref(reader->header.columns);
    g_clear_error(&reader->stray);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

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
    LineKind kind = reader->lines.number == reader->line
                        ? line_kind(&reader->lines, reader->fields, &delimiter)
                        : LINE_ROW;
    if (kind == LINE_BLANK)
        return true;
    if (kind == LINE_HEADER) {
        if (reader->rowless_line)
            return blame_rowless(reader, error);
        g_clear_error(&reader->stray);
        reader->is_joined = reader->header.delimiter;
        reader->rowless_line = reader->line;
        return header_read(&reader->header, reader->fields, delimiter, error);
    }
    if (kind == LINE_ROW && !reader->header.delimiter)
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
    if (!reader->header.delimiter ||
        !csv_read(reader->fields, &reader->lines, reader->header.delimiter, CSV_WHOLE_ROW,
                  &cause) ||
        !header_read_row(&reader->header, reader->fields, &reader->lines, &row, &cause))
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
    return reader->header.delimiter || fail(error, EXIT_BAD_INPUT, "the file is empty");
}

static bool rows_read(FILE *file, const char *source, RowVisitor *visit, void *data, GError **error)
{
    g_auto(Reader) reader = {.lines = lines_new(file),
                             .fields = g_new(CsvFields, 1),
                             .header.columns = g_ptr_array_new(),
                             .visit = visit,
                             .data = data};
    if (read_lines(&reader, error))
        return true;
    g_prefix_error(error, "%s:%u: ", source, reader.line);
    return false;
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
    *first = *second = NULL;
    if (g_str_equal(paths[0], "-") && g_str_equal(paths[1], "-"))
        return fail(error, EXIT_BAD_INPUT, "only one of the files can be stdin");
    ReadTask task = {.path = paths[1]};
    numbers_prepare_for_threads();
    GThread *thread = g_thread_try_new("reader", run_task, &task, NULL);
    g_autoptr(Results) own = results_read(paths[0], error);
    g_autoptr(Results) other = thread ? g_thread_join(thread) : run_task(&task);
    g_autoptr(GError) cause = task.error;
    if (own && cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    if (!own || !other)
        return false;
    *first = g_steal_pointer(&own);
    *second = g_steal_pointer(&other);
    return true;
}

Results *results_read_text(const char *text, gsize length, const char *source, GError **error)
{
    FILE *file = fmemopen((char *)text, length, "r");
    Results *results = results_read_file(file, source, error);
    fclose(file);
    return results;
}

bool rows_read_text(const char *text, gsize length, const char *source, RowVisitor *visit,
                    void *data, GError **error)
{
    FILE *file = fmemopen((char *)text, length, "r");
    bool read = rows_read(file, source, visit, data, error);
    fclose(file);
    return read;
}
