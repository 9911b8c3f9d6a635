/* Exit codes, the GError domain whose codes they are, and what goes to the terminal. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_CANNOT_MEASURE = 3,
    EXIT_CASE_FAILED = 4,
} ExitCode;

#define ERROR_DOMAIN g_quark_from_static_string("ncclmem")
#define error_set(error, code, ...) g_set_error(error, ERROR_DOMAIN, code, __VA_ARGS__)

/* They set the error and yield false or NULL, for `return fail(...)`. */
#define fail(error, code, ...) (error_set(error, code, __VA_ARGS__), false)
#define fail_null(error, code, ...) (error_set(error, code, __VA_ARGS__), NULL)

/* Says where the error that is set was found, and yields false. */
#define fail_in(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

/* The exit code that an error stands for. Errors of GLib's own domains are bad input. */
ExitCode error_exit_code(const GError *error);

/* Prints "program: message" on stderr and returns the error's exit code. */
ExitCode error_report(const GError *error);

/* Prints a line of progress or a warning on stderr. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Writes `text` to stdout. A full disk or a closed pipe is an error. */
bool print_text(const char *text, GError **error);
