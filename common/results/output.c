#include "results/output.h"

#include "base/file.h"
#include "results/csv/closing.h"
#include "results/row.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

struct Output {
    int fd;
    char *writing; /* the name that it has now */

    char *final;      /* NULL when that is the same */
    GString *closing; /* the row held back from a stream, which cannot be put in order later */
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
    if (!file_is_replaceable(path))
        return cannot("write", path, error);
    output->final = file_behind_links(path);
    output->writing = output_partial_path(path);
    if (!make_way(output->writing, g_strcmp0(resumed, output->writing) == 0, error) ||
        (resumed && !file_write(output->writing, start->str, start->len, error)))
        return false;
    output->fd =
        open(output->writing, O_WRONLY | O_CLOEXEC | (resumed ? O_APPEND : O_CREAT | O_EXCL), 0666);
    if (output->fd < 0)
        return cannot("write", output->writing, error);
    flock(output->fd, LOCK_EX | LOCK_NB); /* some file systems cannot, and go unguarded */
    return resumed || output_append(output, start, error);
}

static bool open_directly(Output *output, const char *path, GError **error)
{
    bool is_stdout = g_str_equal(path, "-");
    output->writing = g_strdup(is_stdout ? "standard output" : path);
    output->fd = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
    return output->fd >= 0 || cannot("write", output->writing, error);
}

Output *output_open(const char *path, const char *resumed, const GString *carried, GError **error)
{
    g_autoptr(Output) output = g_new0(Output, 1);
    output->fd = -1;
    output->closing = g_string_new(NULL);
    bool is_file = !g_str_equal(path, "-") && (g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
                                               !g_file_test(path, G_FILE_TEST_EXISTS));
    g_autoptr(GString) header = g_string_new(NULL);
    row_write_header(header);
    g_string_append(header, carried ? carried->str : "");
    bool is_open = is_file
                       ? open_partial(output, path, resumed, header, error)
                       : open_directly(output, path, error) && output_append(output, header, error);
    return is_open ? g_steal_pointer(&output) : NULL;
}

static bool write_span(int fd, const char *text, Span span)
{
    while (span.start < span.end) {
        ssize_t written = write(fd, text + span.start, span.end - span.start);
        if (written < 0 && errno != EINTR)
            return false;
        span.start += MAX(written, 0);
    }
    return true;
}

static bool write_all_but(int fd, const char *text, gsize length, Span left_out)
{
    return write_span(fd, text, (Span){0, left_out.start}) &&
           write_span(fd, text, (Span){left_out.end, length});
}

bool output_append(Output *output, const GString *rows, GError **error)
{
    Span held = {0};
    if (!output->final && !output->closing->len) {
        held = closing_row(rows->str, rows->len);
        g_string_append_len(output->closing, rows->str + held.start,
                            (gssize)(held.end - held.start));
    }
    return (write_all_but(output->fd, rows->str, rows->len, held) &&
            (!output->final || fdatasync(output->fd) == 0)) ||
           cannot("write", output->writing, error);
}

/* The partial file keeps its cases whole for --resume, so the final one is a copy. Sets errno. */
static bool publish(const Output *output, GMappedFile *partial)
{
    const char *text = g_mapped_file_get_contents(partial);
    gsize length = g_mapped_file_get_length(partial);
    Span closing = closing_row(text, length);
    g_autofree char *copy = g_strconcat(output->writing, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(copy, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool done = write_all_but(fd, text, length, closing) && write_span(fd, text, closing) &&
                fdatasync(fd) == 0 && file_replace_with(output->final, copy);
    int cause = errno;
    close(fd);
    unlink(done ? output->writing : copy);
    errno = cause;
    return done;
}

bool output_finish(Output *output, bool may_replace, GError **error)
{
    if (!output->final)
        return write_span(output->fd, output->closing->str, (Span){0, output->closing->len}) ||
               cannot("write", output->writing, error);
    if (!may_replace && g_file_test(output->final, G_FILE_TEST_EXISTS)) {
        say("nothing was measured, so %s is unchanged; the rows are in %s", output->final,
            output->writing);
        return true;
    }
    g_autoptr(GMappedFile) partial = g_mapped_file_new(output->writing, FALSE, error);
    return partial && (publish(output, partial) ||
                       fail(error, EXIT_BAD_INPUT, "cannot write %s: %s; the results are in %s",
                            output->final, g_strerror(errno), output->writing));
}

void output_free(Output *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    g_free(output->writing);

    g_free(output->final);
    g_string_free(output->closing, TRUE);
    g_free(output);
}
