/* ncclmem doctor: says what this machine can measure, and what to do about the rest. */
#include "commands.h"
#include "usage.h"

#include "base/text.h"
#include "doctor/checks.h"
#include "sweep/cases/options.h"

static ExitCode conclude(const Doctor *doctor, GError **error)
{
    bool any_failed = diagnoses_find(doctor->diagnoses, HEALTH_FAILED, "") != NULL;
    bool measures = doctor->fabrics->len > 0;
    g_autofree char *text = g_strconcat(
        measures ? "\nncclmem can measure here, with --fabric " : "\nncclmem cannot measure here",
        doctor->fabrics->str, any_failed ? "; see each FAIL above.\n" : ".\n", NULL);
    print_text(text, error);
    if (!measures)
        return EXIT_CANNOT_MEASURE;
    return any_failed ? EXIT_CASE_FAILED : EXIT_DONE;
}

/* Each check's diagnoses are shown before the next starts, as that may take a while. */
static ExitCode examine(Doctor *doctor, GError **error)
{
    static void (*const checks[])(Doctor *) = {check_host, check_launcher, check_fabrics};
    guint shown = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        checks[i](doctor);
        g_autoptr(GString) text = g_string_new(NULL);
        while (shown < doctor->diagnoses->len)
            g_string_append_printf(text, "%s\n", (const char *)doctor->diagnoses->pdata[shown++]);
        if (!print_text(text->str, error))
            return EXIT_BAD_INPUT;
    }
    return conclude(doctor, error);
}

static bool read_flags(char **operands, const char *timeout, Doctor *doctor, GError **error)
{
    int64_t timeout_s = DEFAULT_TIMEOUT_S;
    const char *flag = NULL;
    if (*operands)
        return fail(error, EXIT_BAD_INPUT, "unexpected argument '%s'; see --help", *operands);
    if (timeout && !parse_count(timeout, 1, MAX_TIMEOUT_S, &timeout_s, error))
        flag = "timeout";
    else if (doctor->nccl && !library_check_single(doctor->nccl, error))
        flag = "nccl";
    else if (doctor->flags.launcher &&
             !g_shell_parse_argv(doctor->flags.launcher, NULL, NULL, error))
        flag = "launcher";
    if (flag)
        g_prefix_error(error, "--%s: ", flag);
    doctor->timeout_s = (int)timeout_s;
    return !flag;
}

ExitCode command_doctor(GStrv *args, GError **error)
{
    g_auto(LaunchFlags) flags = {0};
    g_autofree char *nccl = NULL;
    g_autofree char *timeout = NULL;
    const GOptionEntry entries[] = {
        LAUNCH_ENTRIES(flags),
        {"nccl", 0, 0, G_OPTION_ARG_FILENAME, &nccl,
         "Try this version or path (default: the system's, else the newest cached)", "ITEM"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
         "Give up a check that takes this long (default " G_STRINGIFY(DEFAULT_TIMEOUT_S) ")",
         "SECONDS"},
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
    g_autoptr(GPtrArray) diagnoses = diagnoses_new();
    g_autoptr(GString) working = g_string_new(NULL);
    Doctor doctor = {.flags = flags, .nccl = nccl, .diagnoses = diagnoses, .fabrics = working};
    if (!read_flags(*args + 1, timeout, &doctor, error))
        return EXIT_BAD_INPUT;
    return examine(&doctor, error);
}
