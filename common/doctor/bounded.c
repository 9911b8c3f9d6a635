#include "doctor/bounded.h"

#include "base/process.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher needs a moment to end its tasks, and to give an allocation back. */
#define GRACE_S 3
#define NAP_US 5000
#define MOST_OUTPUT_BYTES (4 << 20)
#define MOST_QUOTED_LINES 8

/* With no terminal, nothing can wait for a password either. */
static void detach(gpointer data G_GNUC_UNUSED)
{
    setsid();
    die_with_parent(GINT_TO_POINTER(SIGTERM));
}

/* It leaves the process unreaped, so that no other can take its group's number. */
static bool ends_within(GPid pid, int limit_s, siginfo_t *end)
{
    gint64 deadline_us = g_get_monotonic_time() + limit_s * G_TIME_SPAN_SECOND;
    while (waitid(P_PID, pid, end, WEXITED | WNOHANG | WNOWAIT) == 0 && !end->si_pid) {
        if (g_get_monotonic_time() > deadline_us)
            return false;
        g_usleep(NAP_US);
    }
    return true;
}

static void await(GPid pid, const char *name, int limit_s, Ended *ended)
{
    siginfo_t end = {0};
    ended->timed_out = !ends_within(pid, limit_s, &end);
    if (ended->timed_out) {
        ended->ending = g_strdup_printf("%s had not finished after %d s", name, limit_s);
        kill(-pid, SIGTERM);
        ends_within(pid, GRACE_S, &end);
    } else if (end.si_code == CLD_EXITED) {
        ended->succeeded = end.si_status == 0;
        ended->ending = g_strdup_printf("%s exited with status %d", name, end.si_status);
    } else {
        ended->ending = g_strdup_printf("%s died of signal %d", name, end.si_status);
    }
    kill(-pid, SIGKILL);
    waitpid(pid, NULL, WNOHANG);
}

Ended run_bounded(const char *const *argv, int limit_s)
{
    Ended ended = {0};
    g_autoptr(GError) error = NULL;
    GPid pid = 0;
    /* Not a pipe, which a daemon that the program leaves behind would hold open. */
    int output = memfd_create("ncclmem-output", MFD_CLOEXEC);
    ended.started = g_spawn_async_with_fds(NULL, (char **)argv, NULL,
                                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach,
                                           NULL, &pid, -1, output, output, &error);
    if (ended.started)
        await(pid, argv[0], limit_s, &ended);
    else
        ended.ending = g_str_to_ascii(error->message, "C");

    g_autofree char *bytes = g_malloc(MOST_OUTPUT_BYTES);
    ssize_t length = pread(output, bytes, MOST_OUTPUT_BYTES, 0);
    ended.output = g_utf8_make_valid(bytes, MAX(length, 0));
    close(output);
    return ended;
}

void ended_clear(Ended *ended)
{
    g_free(ended->output);
    g_free(ended->ending);
}

char *ended_describe(const Ended *ended)
{
    GString *text = g_string_new(ended->ending);
    g_auto(GStrv) lines = g_strsplit(ended->output, "\n", -1);
    int quoted = 0;
    for (char **line = lines; *line && quoted < MOST_QUOTED_LINES; line++) {
        g_strstrip(*line);
        if ((*line)[strspn(*line, "-*")] && !strstr(text->str, *line)) {
            g_string_append_printf(text, "\n| %.200s", *line);
            quoted++;
        }
    }
    return g_string_free(text, FALSE);
}
