#include "results/csv/lines.h"

#include "base/charset.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define CHUNK_BYTES (64 * KIB)

Lines lines_new(FILE *file)
{
    return (Lines){.file = file, .buffer = g_string_new(NULL), .unconverted = g_string_new(NULL)};
}

void lines_clear(Lines *lines)
{
    g_string_free(lines->buffer, TRUE);
    g_string_free(lines->unconverted, TRUE);
}

static bool read_chunk(Lines *lines, GError **error)
{
    char chunk[CHUNK_BYTES];
    size_t got = fread(chunk, 1, sizeof chunk, lines->file);
    if (ferror(lines->file))
        return fail(error, EXIT_BAD_INPUT, "%s", g_strerror(errno));
    if (!lines->bytes_read)
        lines->charset = wide_charset(chunk, got);
    g_string_append_len(lines->unconverted, chunk, (gssize)got);
    lines->bytes_read += (int64_t)got;
    struct stat status = {0}; /* a file in memory has none */
    fstat(fileno(lines->file), &status);
    return MAX(status.st_size, lines->bytes_read) <= MAX_FILE_BYTES ||
           fail(error, EXIT_BAD_INPUT, "the file is over %d GiB", (int)(MAX_FILE_BYTES / GIB));
}

/* Drops the lines that were read, and adds text. A bad character fails once it is the next one. */
static bool refill(Lines *lines, GError **error)
{
    GString *bytes = lines->unconverted;
    g_string_erase(lines->buffer, 0, (gssize)lines->next);
    lines->next = 0;
    if (!read_chunk(lines, error))
        return false;
    gsize used = append_as_utf8(lines->buffer, bytes->str, bytes->len, lines->charset);
    g_string_erase(bytes, 0, (gssize)used);
    return used || !bytes->len ||
           fail(error, EXIT_BAD_INPUT, "this is not %s text, as the file's start is%s",
                lines->charset, bytes->len < 4 ? "; was it cut short?" : "");
}

/* Reads until the buffer holds the next line, its end, and a byte after that if there is one. */
static bool measure_line(Lines *lines, GError **error)
{
    for (lines->length = 0;;) {
        lines->text = lines->buffer->str + lines->next;
        lines->length += strcspn(lines->text + lines->length, "\r\n");
        gsize after = lines->buffer->len - lines->next - lines->length;
        if (after && !lines->text[lines->length])
            return fail(error, EXIT_BAD_INPUT,
                        "this is not text: it holds a NUL byte; save a workbook or UTF-16 as CSV "
                        "UTF-8, and unpack an archive");
        if (lines->length > MAX_ROW_BYTES)
            return fail(error, EXIT_BAD_INPUT, "the line is longer than 1 MiB");
        if (after > strlen("\r\n") || (feof(lines->file) && !lines->unconverted->len))
            return true;
        if (!refill(lines, error))
            return false;
    }
}

bool lines_next(Lines *lines, GError **error)
{
    if (lines->is_last)
        return false;
    if (++lines->number > MAX_FILE_LINES)
        return fail(error, EXIT_BAD_INPUT, "the file has over %d lines", MAX_FILE_LINES);
    if (!measure_line(lines, error))
        return false;
    const char *end = lines->text + lines->length;
    lines->is_ended = *end;
    lines->next += lines->length + lines->is_ended + (end[0] == '\r' && end[1] == '\n');
    lines->is_last = lines->next == lines->buffer->len;
    /* Files that were joined have one each. */
    if (strncmp(lines->text, UTF8_BYTE_ORDER_MARK, strlen(UTF8_BYTE_ORDER_MARK)) == 0) {
        lines->text += strlen(UTF8_BYTE_ORDER_MARK);
        lines->length -= strlen(UTF8_BYTE_ORDER_MARK);
    }
    return true;
}
