/* ncclmem doctor: says what this machine can measure, and what to do about the rest. */
#include "commands.h"
#include "usage.h"

#include "base/text.h"
#include "benchmarks.h"
#include "search/doctor/checks.h"
#include "sweep/library/library.h"

#include <string.h>

static ExitCode conclude(const Exam *exam, GError **error)
{
    bool any_failed = diagnoses_find(exam->diagnoses, HEALTH_FAILED, NULL) != NULL;
    bool measures = exam->fabrics->len > 0;
    g_autoptr(GString) text = g_string_new(measures ? "\nncclmem can measure here, with --fabric "
                                                    : "\nncclmem cannot measure here");
    for (guint i = 0; i < exam->fabrics->len; i++)
        g_string_append_printf(text, "%s%s", i ? "," : "", (const char *)exam->fabrics->pdata[i]);
    g_string_append(text, any_failed ? "; see each FAIL above.\n" : ".\n");
    print_text(text->str, error);
    if (!measures)
        return EXIT_CANNOT_MEASURE;
    return any_failed ? EXIT_CASE_FAILED : EXIT_DONE;
}

/* Each check's diagnoses are shown before the next starts, as that may take a while. */
static ExitCode examine(Exam *exam, GError **error)
{
    static void (*const checks[])(Exam *) = {check_program, check_fetching, check_launcher,
                                             check_fabrics};
    guint shown = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        checks[i](exam);
        g_autoptr(GString) text = g_string_new(NULL);
        while (shown < exam->diagnoses->len)
            diagnosis_write(exam->diagnoses->pdata[shown++], text);
        if (!print_text(text->str, error))
            return EXIT_BAD_INPUT;
    }
    return conclude(exam, error);
}

static bool check_nccl(const char *item, GError **error)
{
    ReleaseQuery query = {0};
    if (!library_check_request(item, error))
        return false;
    bool is_range =
        release_query_like(item) && release_query_parse(item, &query, NULL) && query.is_range;
    return (!is_range && !strchr(item, ',')) ||
           fail(error, EXIT_BAD_INPUT, "'%s' is more than one library; name one", item);
}

static bool read_flags(char **operands, const char *timeout, Exam *exam, GError **error)
{
    int64_t timeout_s = DEFAULT_TIMEOUT_S;
    const char *flag = NULL;
    if (*operands)
        return fail(error, EXIT_BAD_INPUT, "unexpected argument '%s'; see --help", *operands);
    if (timeout && !parse_count(timeout, 1, MAX_TIMEOUT_S, &timeout_s, error))
        flag = "timeout";
    else if (exam->nccl && !check_nccl(exam->nccl, error))
        flag = "nccl";
    else if (exam->flags.launcher && !g_shell_parse_argv(exam->flags.launcher, NULL, NULL, error))
        flag = "launcher";
    if (flag)
        g_prefix_error(error, "--%s: ", flag);
    exam->timeout_s = (int)timeout_s;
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
        false};
    if (!usage_parse(args, usage, error))
        return EXIT_DONE;
    const char *no_flags[] = {"", NULL};
    g_autoptr(Options) options =
        options_parse(&(Program){.benchmark = &comm_sweep_benchmark}, (char **)no_flags, error);
    g_autoptr(GPtrArray) diagnoses = diagnoses_new();
    g_autoptr(GPtrArray) fabrics = g_ptr_array_new();
    Exam exam = {.flags = flags,
                 .options = options,
                 .nccl = nccl,
                 .diagnoses = diagnoses,
                 .fabrics = fabrics};
    if (!options || !read_flags(*args + 1, timeout, &exam, error))
        return EXIT_BAD_INPUT;
    return examine(&exam, error);
}
