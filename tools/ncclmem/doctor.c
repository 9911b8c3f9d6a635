/* ncclmem doctor: says what this machine can measure, and what to do about the rest. */
#include "commands.h"
#include "usage.h"

#include "doctor/doctor.h"

ExitCode command_doctor(GStrv *args, GError **error)
{
    LaunchFlags flags = {0};
    const char *nccl = NULL;
    const char *timeout = NULL;
    const GOptionEntry entries[] = {
        LAUNCH_ENTRIES(flags),
        TEXT_FLAG("nccl", "ITEM", &nccl,
                  "Try this version or path (default: the system's, else the newest cached)"),
        TEXT_FLAG(
            "timeout", "SECONDS", &timeout,
            "Give up a check that takes this long (default " G_STRINGIFY(DEFAULT_TIMEOUT_S) ")"),
        {0},
    };
    CommandUsage usage = {
        NULL,
        "Examines the launcher and each of its nodes, and measures a small case on each "
        "fabric.\nAttach its output to a bug report.",
        "Exit codes: 0 can measure, 2 bad usage, 3 cannot measure here, 4 a fabric fails.", entries,
        NULL};
    if (!usage_parse(args, usage, error))
        return EXIT_DONE;
    int64_t timeout_s = DEFAULT_TIMEOUT_S;
    if ((*args)[1])
        error_set(error, EXIT_BAD_INPUT, "unexpected argument '%s'; see --help", (*args)[1]);
    else if (timeout && !parse_count(timeout, 1, MAX_TIMEOUT_S, &timeout_s, error))
        g_prefix_error(error, "--timeout: ");
    else if (nccl && !library_check_single(nccl, error))
        g_prefix_error(error, "--nccl: ");
    else if (flags.launcher && !g_shell_parse_argv(flags.launcher, NULL, NULL, error))
        g_prefix_error(error, "--launcher: ");
    return *error ? EXIT_BAD_INPUT : doctor_examine(&flags, nccl, (int)timeout_s, error);
}
