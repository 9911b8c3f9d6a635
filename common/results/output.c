#include "results/output.h"

#include "base/file.h"
#include "results/row.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct Output {
    FILE *file;
    char *writing; /* the name that it has now */
    char *final;   /* NULL when that is the same */
    char *closing; /* the row held back from a stream, which cannot be put in order later */
};

static bool cannot(const char *action, const char *path, GError **error)
{
    return fail(error, EXIT_BAD_INPUT, "cannot %s %s: %s", action, path, g_strerror(errno));
}

char *output_partial_path(const char *path)
{
    g_autofree char *target = file_behind_links(path);
    return g_strconcat(target, PARTIAL_SUFFIX, NULL);
}

static bool make_way(const char *partial, bool is_resumed, GError **error)
{
    int fd = open(partial, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || cannot("write", partial, error);
    bool in_use = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    if (in_use)
        return fail(error, EXIT_BAD_INPUT, "another run is writing %s; choose another --output",
                    partial);
    for (int copy = 1; !is_resumed; copy++) {
        g_autofree char *aside = g_strdup_printf("%s.%d", partial, copy);
        if (g_file_test(aside, G_FILE_TEST_EXISTS))
            continue;
        if (rename(partial, aside) != 0)
            return cannot("rename", partial, error);
        say("the rows of an interrupted run are now in %s", aside);
        break;
    }
    return true;
}

static bool open_partial(Output *output, const char *path, const char *resumed,
                         const GString *start, GError **error)
{
    if (!file_check_replaceable(path, error))
        return false;
    output->final = file_behind_links(path);
    output->writing = output_partial_path(path);
    if (!make_way(output->writing, g_strcmp0(resumed, output->writing) == 0, error) ||
        (resumed && !file_write(output->writing, start->str, start->len, error)))
        return false;
    output->file = fopen(output->writing, resumed ? "ae" : "wxe");
    if (!output->file)
        return cannot("write", output->writing, error);
    flock(fileno(output->file), LOCK_EX | LOCK_NB); /* some file systems cannot, and go unguarded */
    return resumed || output_append(output, start, error);
}

static bool open_stream(Output *output, const char *path, const GString *start, GError **error)
{
    bool is_stdout = g_str_equal(path, "-");
    output->writing = g_strdup(is_stdout ? "standard output" : path);
    output->file = is_stdout ? fdopen(dup(STDOUT_FILENO), "w") : fopen(path, "we");
    return output->file ? output_append(output, start, error)
                        : cannot("write", output->writing, error);
}

Output *output_open(const char *path, const char *resumed, const GString *carried, GError **error)
{
    g_autoptr(Output) output = g_new0(Output, 1);
    g_autoptr(GString) start = g_string_new(NULL);
    row_write_header(start);
    g_string_append(start, carried ? carried->str : "");
    bool is_open = g_str_equal(path, "-") || file_is_stream(path)
                       ? open_stream(output, path, start, error)
                       : open_partial(output, path, resumed, start, error);
    return is_open ? g_steal_pointer(&output) : NULL;
}

/* Where the field after the next `fields` starts, or else the next row. */
static const char *skip_fields(const char *at, gsize fields)
{
    for (bool quoted = false; *at && fields; at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == '\n')
            return at + 1;
        fields -= !quoted && *at == ',';
    }
    return at;
}

static const char *next_row(const char *row)
{
    return skip_fields(row, G_MAXSIZE);
}

/* The last row after `first` that agrees with it up to `rank`, and so on case and repeat. */
static const char *last_alike(const char *first)
{
    gsize fields = 0;
    while (columns[fields].offset != offsetof(Row, rank))
        fields++;
    gsize shared = skip_fields(first, fields) - first;
    const char *last = NULL;
    for (const char *row = next_row(first); *row; row = next_row(row)) {
        if (strncmp(row, first, shared) == 0)
            last = row;
    }
    return last;
}

/*
 * A file cut between two cases would be, byte for byte, one that a user filtered. So a finished
 * file ends with a row of its first case: every cut then leaves that case short of a row, and no
 * choice of whole cases does. This takes that row out of the rows, or returns NULL. It is the last
 * of the first case and repeat that has several, so each repeat's rows stay in order.
 */
static char *take_closing_row(GString *rows)
{
    const char *found = NULL;
    for (const char *first = rows->str; *first && !found; first = next_row(first))
        found = last_alike(first);
    if (!found)
        return NULL;
    char *closing = g_strndup(found, next_row(found) - found);
    g_string_erase(rows, found - rows->str, (gssize)strlen(closing));
    return closing;
}

static bool write_text(const Output *output, const char *text, GError **error)
{
    return (fputs(text, output->file) != EOF && fflush(output->file) == 0 &&
            (!output->final || fdatasync(fileno(output->file)) == 0)) ||
           cannot("write", output->writing, error);
}

bool output_append(Output *output, const GString *rows, GError **error)
{
    g_autoptr(GString) text = g_string_new(rows->str);
    if (!output->final && !output->closing)
        output->closing = take_closing_row(text);
    return write_text(output, text->str, error);
}

/* The partial file keeps its cases whole for --resume, so the final one is a copy. */
static bool publish(const Output *output, GError **error)
{
    g_autoptr(GMappedFile) partial = g_mapped_file_new(output->writing, FALSE, error);
    if (!partial)
        return false;
    g_autoptr(GString) text = g_string_new_len(g_mapped_file_get_contents(partial),
                                               (gssize)g_mapped_file_get_length(partial));
    g_autofree char *closing = take_closing_row(text);
    g_string_append(text, closing ? closing : "");
    if (!file_write(output->final, text->str, text->len, error))
        return fail_in(error, "the results are in %s; ", output->writing);
    unlink(output->writing);
    return true;
}

bool output_finish(Output *output, bool may_replace, GError **error)
{
    if (!output->final)
        return !output->closing || write_text(output, output->closing, error);
    if (may_replace || !g_file_test(output->final, G_FILE_TEST_EXISTS))
        return publish(output, error);
    say("nothing was measured, so %s is unchanged; the rows are in %s", output->final,
        output->writing);
    return true;
}

void output_free(Output *output)
{
    g_clear_pointer(&output->file, fclose);
    g_free(output->writing);
    g_free(output->final);
    g_free(output->closing);
    g_free(output);
}
