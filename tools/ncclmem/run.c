/* ncclmem run: fetches what a matrix or a benchmark needs, and launches it. */
#include "commands.h"

#include "benchmarks.h"
#include "search/launch/subject.h"

#include <stdlib.h>

/* Every argument but our own two flags is the benchmark's. */
static GStrv arguments_to_pass(char **args, const Scratch *status)
{
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    g_strv_builder_add_many(passed, "--status-file", status, NULL);
    for (char **arg = args + 1; *arg; arg++) {
        if (g_str_equal(*arg, "--launcher"))
            arg++;
        else if (!g_str_equal(*arg, "--offline") && !g_str_has_prefix(*arg, "--launcher="))
            g_strv_builder_add(passed, *arg);
    }
    return g_strv_builder_end(passed);
}

/* A launcher exits 1 for its own errors too, and says much about any code but 0. So ours comes by a
 * file. */
static ExitCode launch(const LaunchFlags *flags, const Options *options, const char *program,
                       char **args, GError **error)
{
    g_autoptr(Scratch) status = scratch_new(".status");
    g_file_set_contents(status, "", 0, NULL);
    g_auto(GStrv) passed = arguments_to_pass(args, status);
    g_auto(GStrv) command = launch_command(flags, options, program, passed, error);
    ExitCode code = EXIT_DONE;
    if (!command || !launch_run(command, &code, error))
        return code;
    if (code == EXIT_REGRESSION)
        launch_failed(command, (int)code, error);
    g_autofree char *told = NULL;
    return code == EXIT_DONE && g_file_get_contents(status, &told, NULL, NULL)
               ? (ExitCode)strtol(told, NULL, 10)
               : code;
}

/*
 * The arguments for the program to parse. If one of the benchmarks is named, after any flags that
 * are ours, its name stands where the command's did.
 */
static char **choose_program(Program *program, char **args)
{
    static const char *const switches[] = {"--offline", "--dry-run", NULL};
    char **name = args + 1;
    while (*name && (g_strv_contains(switches, *name) || g_str_has_prefix(*name, "--launcher")))
        name += g_str_equal(*name, "--launcher") && name[1] ? 2 : 1;
    if (!*name || !program_choose(program, *name, false))
        return args;
    char *word = *name;
    for (; name > args + 1; name--)
        *name = name[-1];
    *name = word;
    return name;
}

ExitCode command_run(GStrv *args, GError **error)
{
    g_auto(LaunchFlags) flags = {0};
    const GOptionEntry entries[] = {LAUNCH_ENTRIES(flags), {0}};
    Program program = {.benchmarks = benchmarks, .more_flags = entries};
    char **words = choose_program(&program, *args);
    g_autoptr(Options) options = options_parse(&program, words, error);
    if (!options)
        return EXIT_BAD_INPUT;
    if (options->answer || options->dry_run) {
        options_answer(options, error);
        return EXIT_DONE;
    }
    g_autofree char *name = program_name(&program);
    return launch_fetch(&flags, options, error) ? launch(&flags, options, name, words, error)
                                                : EXIT_CANNOT_MEASURE;
}
