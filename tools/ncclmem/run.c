/* ncclmem run: fetches what a matrix or a benchmark needs, and launches it. */
#include "commands.h"
#include "usage.h"

#include "benchmarks.h"

ExitCode command_run(GStrv *args, GError **error)
{
    CommandRequest request = command_request_new();
    const GOptionEntry entries[] = {LAUNCH_ENTRIES(request.launch), {0}};
    if (!usage_parse(args, (CommandUsage){.entries = entries, .request = &request}, error))
        return EXIT_DONE;
    request.is_plain_run = true;
    Subject *subject = subject_new(&request, benchmarks, error);
    if (!subject || subject_ends_dry(subject, error))
        return EXIT_DONE;
    return subject_run(subject, NULL, error);
}
