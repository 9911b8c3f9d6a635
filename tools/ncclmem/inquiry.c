#include "inquiry.h"

#include "usage.h"

#include "base/file.h"

#include <errno.h>

bool inquiry_parse(GStrv *args, const GOptionEntry *entries, CommandRequest *request,
                   const char *summary, const char *exit_codes, GError **error)
{
    g_autofree char *description = g_strconcat(
        "WHAT is a benchmark and its flags, as in `bench_graph_sweep --graphs 8`, or a matrix.\n"
        "Exit codes: ",
        exit_codes, NULL);
    return usage_parse(args, (CommandUsage){"WHAT", summary, description, entries, request}, error);
}

bool inquiry_check_output(const char *flag, const char *path, GError **error)
{
    if (!path)
        return true;
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (!*path || g_str_equal(path, "-") || (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return fail(error, EXIT_BAD_INPUT, "--%s: '%s' is not the name of a file", flag, path);
    return file_is_replaceable(path) ||
           fail(error, EXIT_BAD_INPUT, "--%s: cannot write %s: %s", flag, path, g_strerror(errno));
}
