/* ncclmem record: becomes the job, with the recorder loaded into it and into all that it starts. */
#include "commands.h"
#include "usage.h"

#include "launch/job.h"

#include <errno.h>
#include <unistd.h>

/* As a shell has them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* Takes out the command. It is all that follows "--", which may have a --help of its own. */
static GStrv take_command(GStrv args)
{
    char **dashes = args;
    while (*dashes && !g_str_equal(*dashes, "--"))
        dashes++;
    GStrv command = g_strdupv(dashes + (*dashes != NULL));
    for (; *dashes; dashes++)
        g_clear_pointer(dashes, g_free);
    return command;
}

ExitCode command_record(GStrv *args, GError **error)
{
    const char *folder = NULL;
    const char *request = NULL;
    const char *library = NULL;
    gboolean offline = FALSE;
    gboolean force = FALSE;
    gboolean append = FALSE;
    const GOptionEntry entries[] = {
        OUTPUT_FLAG("DIR", &folder, "Write a file for each process in here"),
        SWITCH("force", &force, "Replace the recording that is there"),
        SWITCH("append", &append, "Add to it, as one node of several does"),
        TEXT_FLAG("machine", "MACHINE", &request,
                  "Run the job on a twin of this node, with every rank on device 0"),
        TEXT_FLAG("nccl", "ITEM", &library,
                  "Give the job this NCCL in place of its own: a version, a path or a virtualenv"),
        SWITCH("offline", &offline, "Fetch nothing"),
        {0},
    };
    CommandUsage usage = {
        "-- PROGRAM [ARGUMENT...]",
        "Runs a job as it is, and records who holds its GPU memory and what it asks of NCCL.",
        "The exit code is the job's, or else 2 for bad usage, 3 for no such NCCL and 127 for no "
        "such program.\n`ncclmem show DIR` reads the recording.",
        entries, NULL};
    g_auto(GStrv) command = take_command(*args);
    if (!usage_parse(args, usage, error)) {
        if (*error && !*command)
            g_prefix_error(error, "put -- before the job's command: ");
        return EXIT_DONE;
    }
    Job job = {.folder = folder, .mode = append ? JOB_APPENDS : JOB_IS_NEW};
    if (force)
        job.mode = JOB_REPLACES;
    if (!folder || !*folder || !*command || (*args)[1])
        return fail(error, EXIT_BAD_INPUT, "write it as: ncclmem record -o DIR -- COMMAND...");
    if (force && append)
        error_set(error, EXIT_BAD_INPUT, "give --force or --append, not both");
    else if (request && !(job.machine = machine_find(request, error)))
        g_prefix_error(error, "--machine: ");
    /* Before --force has removed anything. */
    g_autofree char *program = *error ? NULL : g_find_program_in_path(*command);
    if (!*error && !program)
        error_set(error, EXIT_NOT_FOUND, "%s is not a program that can be run", *command);
    g_autofree char *nccl = NULL;
    if (!*error && library && !(nccl = job_nccl_find(library, !offline, error)))
        g_prefix_error(error, "--nccl: ");
    job.nccl = nccl;
    if (*error || !job_prepare(&job, error))
        return EXIT_BAD_INPUT;
    execvp(*command, command);
    return fail(error, EXIT_CANNOT_RUN, "cannot run %s: %s", program, g_strerror(errno));
}
