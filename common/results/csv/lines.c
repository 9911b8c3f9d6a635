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
    if (lines->charset)
        g_iconv_close(lines->converter);
}

static int64_t size_of(FILE *file)
{
    struct stat status;
    return fileno(file) >= 0 && fstat(fileno(file), &status) == 0 ? status.st_size : 0;
}

static bool read_chunk(Lines *lines, GString *into, GError **error)
{
    gsize had = into->len;
    g_string_set_size(into, had + CHUNK_BYTES);
    size_t got = fread(into->str + had, 1, CHUNK_BYTES, lines->file);
    g_string_truncate(into, had + got);
    if (ferror(lines->file))
        return fail(error, EXIT_BAD_INPUT, "%s", g_strerror(errno));
    int64_t size = lines->bytes_read ? 0 : size_of(lines->file);
    lines->bytes_read += (int64_t)got;
    return MAX(size, lines->bytes_read) <= MAX_FILE_BYTES ||
           fail(error, EXIT_BAD_INPUT, "the file is over %d GiB", (int)(MAX_FILE_BYTES / GIB));
}

/* Stops before a bad character, so that the error comes when the reader is on its line. */
static bool convert(Lines *lines, GError **error)
{
    GString *buffer = lines->buffer;
    char *in = lines->unconverted->str;
    gsize left = lines->unconverted->len;
    gsize had = buffer->len;
    gsize room = 2 * left;
    char *out = g_string_set_size(buffer, had + room)->str + had;
    g_iconv(lines->converter, &in, &left, &out, &room);
    g_string_truncate(buffer, out - buffer->str);
    g_string_erase(lines->unconverted, 0, in - lines->unconverted->str);
    return buffer->len > had || !left ||
           fail(error, EXIT_BAD_INPUT, "this is not %s text, as the file's start is%s",
                lines->charset, left < 4 ? "; was it cut short?" : "");
}

static bool choose_charset(Lines *lines, GError **error)
{
    const char *charset = wide_charset(lines->buffer->str, lines->buffer->len);
    if (!charset)
        return true;
    lines->converter = g_iconv_open("UTF-8", charset);
    if ((gintptr)lines->converter == -1)
        return fail(error, EXIT_BAD_INPUT, "this machine cannot read %s; save it as UTF-8",
                    charset);
    lines->charset = charset;
    g_string_append_len(lines->unconverted, lines->buffer->str, (gssize)lines->buffer->len);
    g_string_truncate(lines->buffer, 0);
    return convert(lines, error);
}

/* Drops the lines that were read, and adds text. */
static bool refill(Lines *lines, GError **error)
{
    bool is_first = !lines->bytes_read;
    g_string_erase(lines->buffer, 0, (gssize)lines->next);
    lines->next = 0;
    if (lines->charset)
        return read_chunk(lines, lines->unconverted, error) && convert(lines, error);
    return read_chunk(lines, lines->buffer, error) && (!is_first || choose_charset(lines, error));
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
                        "this is not text: it holds a NUL byte; save a workbook as CSV, and unpack "
                        "an archive");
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
