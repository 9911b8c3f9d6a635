#include "launch/launch.h"

#include "base/process.h"
#include "base/text.h"
#include "config.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Those that a command adds for itself, and that no user would type. */
#define OUR_OWN_FLAGS                                                                              \
    " --(rows-only|timed|one-at-a-time|needs-pythons-nccl)| --[a-z-]+ \\S*/\\.ncclmem-run-\\S+"

int launch_usual_ranks(void)
{
    glob_t found = {0};
    glob("/dev/nvidia[0-9]*", 0, NULL, &found);
    int gpus = (int)found.gl_pathc;
    globfree(&found);
    return MAX(gpus, 2);
}

GStrv launch_command(const LaunchFlags *flags, int ranks, const char *program, char **args,
                     GError **error)
{
    if (!flags->launcher) {
        /* Open MPI spends 0.2 s of each launch on looking for Omni-Path, which we do not need. */
        g_setenv("OMPI_MCA_pml", "^cm", FALSE);
        /* Ranks may outnumber cores. These are for Open MPI 4 and 5, as MPICH refuses the flag. */
        g_setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", FALSE);
        g_setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", FALSE);
    }
    g_autofree char *mpirun = g_shell_quote(companion_program("mpirun"));
    g_autofree char *fallback = g_strdup_printf("%s -np %d", mpirun, ranks);
    const char *path = beside_program(program);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(flags->launcher ? flags->launcher : fallback, NULL, &words, error)) {
        g_prefix_error(error, "--launcher: ");
        return NULL;
    }
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return fail_null(error, EXIT_CANNOT_MEASURE, "%s is missing; build with -Dbench=enabled",
                         path);
    if (g_strv_contains((const char *const *)args, ":"))
        return fail_null(
            error, EXIT_BAD_INPUT,
            "mpirun would start what follows a lone ':' as a program; write ./: for a file");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)words);
    g_strv_builder_add(command, path);
    g_strv_builder_addv(command, (const char **)args);
    return g_strv_builder_end(command);
}

bool launch_run(char **command, ExitCode *code, GError **error)
{
    const char *whole = launch_quote(command);
    g_autoptr(GRegex) ours = g_regex_new(OUR_OWN_FLAGS, G_REGEX_RAW, 0, NULL);
    g_autofree char *shown = g_regex_replace_literal(ours, whole, -1, 0, "", 0, NULL);
    g_autoptr(GError) cause = NULL;
    int status = 0;
    say("%s", shown);
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, die_with_parent,
                      GINT_TO_POINTER(SIGTERM), NULL, NULL, &status, &cause))
        return fail(error, EXIT_CANNOT_MEASURE,
                    "%s; install " LAUNCHER_PACKAGE ", or name another --launcher", cause->message);
    int ended = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (ended == EXIT_REGRESSION || ended > EXIT_CASE_FAILED)
        return fail(error, EXIT_CANNOT_MEASURE,
                    "%s failed before the sweep had finished, with status %d; %s", command[0],
                    ended,
                    geteuid() || g_getenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM")
                        ? "`ncclmem doctor` may say why"
                        : "as root, Open MPI needs " ROOT_VARIABLES);
    *code = (ExitCode)ended;
    return true;
}

const char *launch_quote(char **words)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        bool is_plain = text_has(*word, "^[A-Za-z0-9_./=+,:@%-]+$");
        g_autofree char *quoted = is_plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(line, "%s%s", word == words ? "" : " ", quoted);
    }
    return text_keep(line->str);
}
