/* ncclmem run: fetches what a matrix or a benchmark needs, and launches it. */
#include "commands.h"
#include "usage.h"

#include "benchmarks.h"
#include "launch/subject.h"

/* The help is that of the benchmark, if the operand names one, with our own flags added. */
static void answer_as_benchmark(const char *operand, char **typed, GError **error)
{
    g_auto(LaunchFlags) flags = {0};
    const GOptionEntry entries[] = {LAUNCH_ENTRIES(flags), {0}};
    Program program = {.benchmarks = benchmarks, .more_flags = entries};
    if (operand)
        program_choose(&program, operand, false);
    g_autoptr(Options) options = options_parse(&program, typed, error);
    if (options)
        options_answer(options, error);
}

ExitCode command_run(GStrv *args, GError **error)
{
    g_auto(LaunchFlags) flags = {0};
    const GOptionEntry entries[] = {LAUNCH_ENTRIES(flags), {0}};
    g_auto(GStrv) typed = g_strdupv(*args);
    g_autofree char *answer = NULL;
    if (!usage_read(args, (CommandUsage){.entries = entries, .passes_flags = true}, &answer, error))
        return EXIT_BAD_INPUT;
    if (answer) {
        answer_as_benchmark((*args)[1], typed, error);
        return EXIT_DONE;
    }
    g_autoptr(Subject) subject = subject_new_to_run(*args + 1, benchmarks, &flags, error);
    if (!subject || subject_ends_dry(subject, error))
        return EXIT_DONE;
    return subject_run(subject, NULL, NULL, error);
}
