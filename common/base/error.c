#include "base/error.h"

#include <errno.h>
#include <stdio.h>

GQuark error_domain(void)
{
    return g_quark_from_static_string("ncclmem");
}

ExitCode error_exit_code(const GError *error)
{
    return error->domain == error_domain() ? (ExitCode)error->code : EXIT_BAD_INPUT;
}

ExitCode error_report(const GError *error)
{
    say("%s: %s", g_get_prgname(), error->message);
    return error_exit_code(error);
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "%s\n", line);
}

bool print_text(const char *text, GError **error)
{
    if (fputs(text, stdout) == EOF || fflush(stdout) == EOF)
        return fail(error, EXIT_BAD_INPUT, "cannot write to standard output: %s",
                    g_strerror(errno));
    return true;
}
