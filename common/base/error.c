#include "base/error.h"

#include <errno.h>
#include <stdio.h>

ExitCode error_exit_code(const GError *error)
{
    return error->domain == ERROR_DOMAIN ? (ExitCode)error->code : EXIT_BAD_INPUT;
}

ExitCode error_report(const GError *error)
{
    say("%s: %s", g_get_prgname(), error->message);
    return error_exit_code(error);
}

/* Text from a file must not steer the terminal. */
static char *without_controls(const char *text)
{
    char *safe = g_strdup(text);
    for (unsigned char *c = (unsigned char *)safe; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
            c[0] = c[1] = '?';
        else if (g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t')
            *c = '?';
    }
    return safe;
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *safe = without_controls(line);
    fprintf(stderr, "%s\n", safe);
}

bool print_text(const char *text, GError **error)
{
    g_autofree char *safe = without_controls(text);
    if (fputs(safe, stdout) == EOF || fflush(stdout) == EOF)
        return fail(error, EXIT_BAD_INPUT, "cannot write to standard output: %s",
                    g_strerror(errno));
    return true;
}
