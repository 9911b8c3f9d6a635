#include "base/error.h"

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
