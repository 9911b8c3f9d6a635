/* ncclmem tune: finds the settings that give memory back. */
#include "commands.h"
#include "usage.h"

#include "benchmarks.h"
#include "tune/tuning.h"

#include <string.h>

static bool read_slowdown(const char *text, double *share, GError **error)
{
    g_autofree char *digits = g_strndup(text, strlen(text) - g_str_has_suffix(text, "%"));
    int64_t percent = 0;
    if (!parse_count(digits, 0, 100, &percent, error))
        return fail_in(error, "--max-slowdown: ");
    *share = (double)percent / 100;
    return true;
}

ExitCode command_tune(GStrv *args, GError **error)
{
    CommandRequest request = command_request_new();
    const char *table = NULL;
    const char *slowdown = NULL;
    const GOptionEntry entries[] = {
        TEXT_FLAG("max-slowdown", "PERCENT", &slowdown,
                  "Advise nothing that is timed and loses more bandwidth than this (default 10)"),
        TEXT_FLAG("table", "FILE", &table, "Try your own table of settings"),
        LAUNCH_ENTRIES(request.launch),
        {0},
    };
    CommandUsage usage = {
        "WHAT",
        "Measures each memory setting that this release understands, then the best "
        "together,\nand prints what to export.",
        WHAT_HELP "Exit codes: 0 done, 2 bad usage, 3 cannot measure here, 4 WHAT itself failed.",
        entries, &request};
    double most_slowdown = DEFAULT_MOST_SLOWDOWN;
    if (!usage_parse(args, usage, error) ||
        (slowdown && !read_slowdown(slowdown, &most_slowdown, error)))
        return EXIT_DONE;
    Settings *settings = settings_load(table, error);
    Subject *subject = settings ? subject_new(&request, benchmarks, error) : NULL;
    if (!subject || subject_ends_dry(subject, error) || !tuning_check(subject, error) ||
        !subject_fetch(subject, error))
        return EXIT_DONE;
    Tuning *tuning =
        tuning_run(subject, settings, (TuningAim){.most_slowdown = most_slowdown}, error);
    g_autoptr(GString) text = g_string_new(NULL);
    if (tuning) {
        tuning_write(tuning, text);
        print_text(text->str, error);
    }
    return EXIT_DONE;
}
