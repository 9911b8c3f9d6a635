/* ncclmem run: fetches what a matrix needs, and launches bench_matrix on it. */
#include "commands.h"

#include "benchmarks.h"
#include "judge/leaks.h"
#include "results/csv/reader.h"
#include "search/launch/launch.h"

#include <sys/stat.h>

/* Every argument but our own two flags is bench_matrix's. */
static GStrv arguments_to_pass(char **args, const Scratch *scratch)
{
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    g_strv_builder_add_many(passed, scratch ? "--output" : NULL, scratch, NULL);
    for (char **arg = args + 1; *arg; arg++) {
        if (g_str_equal(*arg, "--launcher"))
            arg++;
        else if (!g_str_equal(*arg, "--offline") && !g_str_has_prefix(*arg, "--launcher="))
            g_strv_builder_add(passed, *arg);
    }
    return g_strv_builder_end(passed);
}

/* A finished run renames a new file into place. */
static ino_t identity_of(const char *path)
{
    struct stat info;
    return path && stat(path, &info) == 0 ? info.st_ino : 0;
}

/* mpirun exits 1 for its own errors too, so only results that show a leak make that code ours. */
static bool shows_leak(const char *path, ino_t earlier)
{
    if (g_str_equal(path, "-"))
        return true;
    g_autoptr(Results) results = identity_of(path) != earlier ? results_read(path, NULL) : NULL;
    return results && leaks_found(results->cases);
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

    g_autoptr(Scratch) scratch = scratch_new(".csv");
    const char *output = options->output ? options->output : scratch;
    ino_t earlier = identity_of(output);
    g_auto(GStrv) passed = arguments_to_pass(*args, options->output ? NULL : scratch);
    g_auto(GStrv) command = launch_command(&flags, options, "bench_matrix", passed, error);
    ExitCode code = EXIT_DONE;
    if (command && launch_run(command, &code, error) && code == EXIT_REGRESSION &&
        !shows_leak(output, earlier))
        launch_failed(command, error);
    return code;
}
