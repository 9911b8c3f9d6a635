/* ncclmem run: fetches what a matrix needs, and launches bench_matrix on it. */
#include "commands.h"

#include "base/flags.h"
#include "base/process.h"
#include "benchmarks.h"
#include "cases/fetching.h"
#include "cases/options.h"
#include "results/reader.h"
#include "summary/leaks.h"

#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* One rank per GPU of this machine, and as many as any case needs. */
static char *default_launcher(const Options *options)
{
    glob_t gpus = {0};
    glob("/dev/nvidia[0-9]*", 0, NULL, &gpus);
    int ranks = MAX((int)gpus.gl_pathc, 2);
    globfree(&gpus);
    for (guint i = 0; i < options->sweeps->len; i++)
        ranks = MAX(ranks, sweep_most_ranks(options->sweeps->pdata[i]));
    return g_strdup_printf("mpirun --oversubscribe -np %d", ranks);
}

/* Every argument but our own two flags is bench_matrix's. No shell sees any of them. */
static GStrv build_command(const char *launcher, char **args, const char *scratch, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(launcher, NULL, &words, error)) {
        g_prefix_error(error, "--launcher: ");
        return NULL;
    }
    g_autofree char *program = beside_program("bench_matrix");
    if (!g_file_test(program, G_FILE_TEST_IS_EXECUTABLE)) {
        error_set(error, EXIT_CANNOT_MEASURE, "%s is missing; build with -Dbench=enabled", program);
        return NULL;
    }
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)words);
    g_strv_builder_add_many(command, program, scratch ? "--output" : NULL, scratch, NULL);
    for (char **arg = args + 1; *arg; arg++) {
        if (g_str_equal(*arg, "--launcher"))
            arg++;
        else if (!g_str_equal(*arg, "--offline") && !g_str_has_prefix(*arg, "--launcher="))
            g_strv_builder_add(command, *arg);
    }
    return g_strv_builder_end(command);
}

/* A finished run renames a new file into place. */
static ino_t identity_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_ino : 0;
}

/* mpirun exits 1 for its own errors too, so only results that show a leak make that code ours. */
static bool shows_leak(const char *path, ino_t earlier)
{
    if (g_str_equal(path, "-"))
        return true;
    g_autoptr(Results) results = identity_of(path) != earlier ? results_read(path, NULL) : NULL;
    return results && leaks_found(results->cases);
}

static ExitCode launch(char **command, const char *output, GError **error)
{
    g_autofree char *shown = g_strjoinv(" ", command);
    g_autoptr(GError) cause = NULL;
    ino_t earlier = identity_of(output);
    int status = 0;
    say("%s", shown);
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, die_with_parent,
                      GINT_TO_POINTER(SIGTERM), NULL, NULL, &status, &cause)) {
        error_set(error, EXIT_CANNOT_MEASURE, "%s; install Open MPI, or name another --launcher",
                  cause->message);
        return EXIT_CANNOT_MEASURE;
    }
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code >= EXIT_DONE && code <= EXIT_CASE_FAILED &&
        (code != EXIT_REGRESSION || shows_leak(output, earlier)))
        return code;
    error_set(error, EXIT_CANNOT_MEASURE, "%s failed before the sweep had finished", command[0]);
    return EXIT_CANNOT_MEASURE;
}

ExitCode command_run(GStrv *args, GError **error)
{
    g_autofree char *launcher = NULL;
    gboolean offline = FALSE;
    const GOptionEntry flags[] = {
        {"launcher", 0, 0, G_OPTION_ARG_FILENAME, &launcher,
         "Start bench_matrix with this, such as 'srun --mpi=pmix' (default: mpirun here)",
         "COMMAND"},
        {"offline", 0, 0, G_OPTION_ARG_NONE, &offline, "Fetch nothing", NULL},
        {0},
    };
    g_autoptr(Options) options =
        options_parse(&(Program){.benchmarks = benchmarks, .more_flags = flags}, *args, error);
    if (!options)
        return EXIT_BAD_INPUT;
    if (options->answer || options->dry_run) {
        options_answer(options, error);
        return EXIT_DONE;
    }
    if (!offline && !sweeps_fetch(options->sweeps, options->cuda, error)) {
        g_prefix_error(error, "cannot fetch (--offline uses what is cached): ");
        return EXIT_CANNOT_MEASURE;
    }

    if (!launcher)
        launcher = default_launcher(options);
    /* Here rather than in /tmp, because rank 0 may be on another node. */
    g_autofree char *scratch = options->output || access(".", W_OK) != 0
                                   ? NULL
                                   : g_strdup_printf(".ncclmem-run-%d.csv", getpid());
    g_auto(GStrv) command = build_command(launcher, *args, scratch, error);
    const char *output = scratch ? scratch : options->output;
    ExitCode code = command ? launch(command, output ? output : "-", error) : EXIT_BAD_INPUT;
    if (scratch)
        unlink(scratch);
    return code;
}
