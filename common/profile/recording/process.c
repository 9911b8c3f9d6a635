/* A process's file as lines, each of which carries its own check. */
#include "profile/recording/process.h"

#include "base/charset.h"
#include "base/error.h"

#include <string.h>

static GArray *numbered_from_one(guint size)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, size), 1);
}

static Process *process_new(const char *path)
{
    Process *process = NEW(
        Process, .path = g_strdup(path), .libraries = numbered_from_one(sizeof(LoadedLibrary)),
        .sites = numbered_from_one(sizeof(CallSite)),
        .frames = g_array_new(FALSE, FALSE, sizeof(Frame)),
        .python_frames = numbered_from_one(sizeof(PythonFrame)),
        .accounts = numbered_from_one(sizeof(Account)),
        .members = numbered_from_one(sizeof(Member)),
        .calls = numbered_from_one(sizeof(RecordedCall)), .graphs = numbered_from_one(sizeof(int)),
        .entries = g_array_new(FALSE, FALSE, sizeof(uint16_t)),
        .events = g_array_new(FALSE, FALSE, sizeof(Event)), .settings = words_new(),
        .changed = words_new(), .gaps = words_new());
    process_call(process, RECORDING_COMPUTE)->kind = CALL_COMPUTE;
    process_site(process, 0)->call = "";
    return process;
}

void process_free(Process *process)
{
    if (!process)
        return;
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        if (!process->holders[gpu])
            continue;
        g_array_unref(process->holders[gpu]->moments);
        g_array_unref(process->holders[gpu]->charges);
        g_array_unref(process->holders[gpu]->marks);
        g_free(process->holders[gpu]);
    }
    GArray *const arrays[] = {process->libraries,    process->sites,   process->frames,
                              process->accounts,     process->members, process->calls,
                              process->graphs,       process->entries, process->events,
                              process->python_frames};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_tree_unref(process->settings);
    g_tree_unref(process->changed);
    g_tree_unref(process->gaps);
    g_free(process->path);
    g_free(process);
}

static bool check_header(const char *line, const char *path, guint64 *version, GError **error)
{
    line += g_str_has_prefix(line, UTF8_BYTE_ORDER_MARK) ? strlen(UTF8_BYTE_ORDER_MARK) : 0;
    if (!g_str_has_prefix(line, RECORDING_HEADER) ||
        !g_ascii_string_to_unsigned(line + strlen(RECORDING_HEADER), 10, 1, G_MAXINT, version,
                                    NULL))
        return fail(
            error, EXIT_BAD_INPUT,
            "%s:1: a recording starts with '" RECORDING_HEADER
            "%d'; this is another kind of file, or it must be unpacked, or was saved as UTF-16",
            path, RECORDING_VERSION);
    return *version <= RECORDING_VERSION ||
           fail(error, EXIT_BAD_INPUT, "%s:1: recording format %d needs a newer ncclmem", path,
                (int)*version);
}

static bool is_whole(const GString *line)
{
    if (line->len <= RECORDING_CHECK_LENGTH || strlen(line->str) != line->len)
        return false;
    char *end = NULL;
    return g_ascii_strtoull(line->str, &end, 16) ==
               recording_check(line->str + RECORDING_CHECK_LENGTH,
                               line->len - RECORDING_CHECK_LENGTH) &&
           end == line->str + RECORDING_CHECK_LENGTH - 1 && *end == ' ';
}

/* Moves past the line. False if there is none, or it has no end. */
static bool take_line(const char **at, const char *end, GString *line)
{
    const char *stop = *at < end ? memchr(*at, '\n', end - *at) : NULL;
    g_string_append_len(g_string_truncate(line, 0), *at, (stop ? stop : end) - *at);
    if (line->len && line->str[line->len - 1] == '\r')
        g_string_truncate(line, line->len - 1);
    *at = stop ? stop + 1 : end;
    return stop != NULL;
}

Process *process_parse(const char *bytes, size_t length, const char *path, GError **error)
{
    const char *end = bytes + length;
    g_autoptr(GString) line = g_string_new(NULL);
    guint64 version = 0;
    bool has_header = take_line(&bytes, end, line);
    if ((has_header || !g_str_has_prefix(RECORDING_HEADER, line->str)) &&
        !check_header(line->str, path, &version, error))
        return NULL;
    Process *process = process_new(path);
    process->format = (int)version;
    process->whole_lines = has_header;
    process->has_stopped = g_str_has_suffix(path, RECORDING_STOPPED_SUFFIX);
    while (!process->is_damaged && bytes < end) {
        bool has_end = take_line(&bytes, end, line);
        if (!line->len ||
            (is_whole(line) && process_read_record(process, line->str + RECORDING_CHECK_LENGTH)))
            process->whole_lines++;
        else
            *(has_end ? &process->is_damaged : &process->is_cut) = true;
    }
    process->is_cut |= !process->host && !process->is_damaged;
    return process;
}
