#include "doctor/bounded.h"

#include "base/process.h"
#include "base/text.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher needs a moment to end its tasks, and to give an allocation back. */
#define GRACE "--kill-after=3"
#define MOST_OUTPUT_BYTES (4 << 20)
#define MOST_QUOTED_LINES 8

/* With no terminal, nothing can wait for a password either. */
static void detach(gpointer data G_GNUC_UNUSED)
{
    setsid();
    die_with_parent(GINT_TO_POINTER(SIGTERM));
}

/* Its process is not reaped until its group is killed, so that no other can take that number. */
static void await(GPid pid, const char *name, int limit_s, Ended *ended)
{
    siginfo_t end = {0};
    gint64 deadline_us = g_get_monotonic_time() + limit_s * G_TIME_SPAN_SECOND;
    waitid(P_PID, pid, &end, WEXITED | WNOWAIT);
    kill(-pid, SIGKILL);
    waitpid(pid, NULL, 0);
    ended->timed_out = g_get_monotonic_time() >= deadline_us;
    ended->succeeded = end.si_code == CLD_EXITED && end.si_status == 0;
    ended->ending = ended->timed_out ? text_format("%s had not finished after %d s", name, limit_s)
                                     : text_format("%s %s %d", name,
                                                   end.si_code == CLD_EXITED ? "exited with status"
                                                                             : "died of signal",
                                                   end.si_status);
}

Ended run_bounded(const char *const *argv, int limit_s)
{
    g_autofree char *program = g_find_program_in_path(argv[0]);
    g_autoptr(GError) error = NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/usr/bin/timeout", GRACE, text_format("%d", limit_s), NULL);
    g_strv_builder_addv(builder, (const char **)argv);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    GPid pid = 0;
    /* Not a pipe, which a daemon that the program leaves behind would hold open. */
    int output = memfd_create("ncclmem-output", MFD_CLOEXEC);
    Ended ended = {.is_missing = !program};
    if (program && g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, detach,
                                          NULL, &pid, -1, output, output, &error))
        await(pid, argv[0], limit_s, &ended);
    else
        ended.ending =
            error ? text_keep(error->message) : text_format("there is no program %s", argv[0]);

    g_autofree char *bytes = g_malloc(MOST_OUTPUT_BYTES);
    ssize_t length = pread(output, bytes, MOST_OUTPUT_BYTES, 0);
    g_autofree char *text = g_utf8_make_valid(bytes, MAX(length, 0));
    ended.output = text_keep(text);
    close(output);
    return ended;
}

const char *ended_describe(const Ended *ended)
{
    g_autoptr(GString) text = g_string_new(ended->ending);
    g_auto(GStrv) lines = g_strsplit(ended->output, "\n", -1);
    int quoted = 0;
    for (char **line = lines; *line && quoted < MOST_QUOTED_LINES; line++) {
        g_strstrip(*line);
        if ((*line)[strspn(*line, "-*")] && !strstr(text->str, *line)) {
            g_string_append_printf(text, "\n| %.200s", *line);
            quoted++;
        }
    }
    return text_keep(text->str);
}
