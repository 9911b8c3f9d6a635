/* ncclmem run: fetches what a matrix needs, and launches bench_matrix on it. */
#include "commands.h"

#include "benchmarks.h"
#include "search/launch/launch.h"
#include "search/launch/scratch.h"

/* Every argument but our own two flags is bench_matrix's. */
static GStrv arguments_to_pass(char **args, const Scratch *scratch)
{
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    g_strv_builder_add_many(passed, "--leak-file", scratch, NULL);
    for (char **arg = args + 1; *arg; arg++) {
        if (g_str_equal(*arg, "--launcher"))
            arg++;
        else if (!g_str_equal(*arg, "--offline") && !g_str_has_prefix(*arg, "--launcher="))
            g_strv_builder_add(passed, *arg);
    }
    return g_strv_builder_end(passed);
}

ExitCode command_run(GStrv *args, GError **error)
{
    g_auto(LaunchFlags) flags = {0};
    const GOptionEntry entries[] = {LAUNCH_ENTRIES(flags), {0}};
    g_autoptr(Options) options =
        options_parse(&(Program){.benchmarks = benchmarks, .more_flags = entries}, *args, error);
    if (!options)
        return EXIT_BAD_INPUT;
    if (options->answer || options->dry_run) {
        options_answer(options, error);
        return EXIT_DONE;
    }
    if (!launch_fetch(&flags, options, error))
        return EXIT_CANNOT_MEASURE;

    /* A launcher exits 1 for its own errors too, so a leak is told by a file. */
    g_autoptr(Scratch) scratch = scratch_new(".leak");
    g_auto(GStrv) passed = arguments_to_pass(*args, scratch);
    g_auto(GStrv) command = launch_command(&flags, options, "bench_matrix", passed, error);
    ExitCode code = EXIT_DONE;
    if (command && launch_run(command, &code, error) && code == EXIT_REGRESSION &&
        !g_file_test(scratch, G_FILE_TEST_EXISTS))
        launch_failed(command, (int)code, error);
    return code;
}
