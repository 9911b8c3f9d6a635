#include "measure/supervisor/child.h"

#include "base/process.h"
#include "measure/supervisor/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process that is stuck inside the driver cannot be killed, and must not hold up the sweep. */
#define REAP_LIMIT_US (20 * G_TIME_SPAN_SECOND)
#define REAP_NAP_US 500

/* How long a worker that has closed its socket gets to show how it ends. */
#define EXIT_LIMIT_US (5 * G_TIME_SPAN_SECOND)

G_GNUC_PRINTF(3, 4) static void give_up(Child *child, Status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_vsnprintf(child->reply.note, sizeof child->reply.note, format, args);
    va_end(args);
    child->reply.status = status;
    child->busy = false;
}

static void expect_reply(Child *child)
{
    child->busy = true;
    child->deadline_us = g_get_monotonic_time() + child->timeout_s * G_TIME_SPAN_SECOND;
}

/* Moves a descriptor clear of the worker's fixed ones, which would overwrite it. */
static int move_above_fixed(int fd)
{
    int lifted = fcntl(fd, F_DUPFD_CLOEXEC, WORKER_FDS);
    close(fd);
    return lifted;
}

/* A file in memory, or -1. */
static int file_of(const char *name, const void *bytes, size_t size)
{
    int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd < 0 || !size || write(fd, bytes, size) == (ssize_t)size)
        return fd;
    close(fd);
    return -1;
}

/* Returns 0 or an errno. GLib's own may fork(), which not all of MPI's networks survive. */
static int spawn(Child *child, Words *environment, int socket, int output, int topology, int ops)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET_FD);
    posix_spawn_file_actions_adddup2(&actions, topology, WORKER_TOPOLOGY_FD);
    posix_spawn_file_actions_adddup2(&actions, ops, WORKER_OPS_FD);

    const char *program = beside_program(WORKER_PROGRAM);
    const char *argv[] = {program, NULL};
    g_autoptr(GPtrArray) envp = owning_array_new();
    for (WordsIter word = {0}; words_next(environment, &word);) {
        if (word.value)
            lines_add(envp, "%s=%s", word.name, word.value);
    }
    g_ptr_array_add(envp, NULL);
    int failure =
        posix_spawn(&child->pid, program, &actions, NULL, (char **)argv, (char **)envp->pdata);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

Child *child_start(Words *environment, const char *topology, const GArray *ops, int timeout_s)
{
    Child *child = NEW(Child, .log = nccl_log_new(), .timeout_s = timeout_s);
    int sockets[] = {-1, -1};
    int pipe_ends[] = {-1, -1};
    int topology_fd = file_of("ncclmem-topology", topology, topology ? strlen(topology) : 0);
    int ops_fd = file_of("ncclmem-ops", ops ? ops->data : NULL, ops ? ops->len * sizeof(Op) : 0);
    bool ready = topology_fd >= 0 && ops_fd >= 0 &&
                 socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0 &&
                 pipe2(pipe_ends, O_CLOEXEC) == 0 && fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK) == 0;
    int failure = ready ? 0 : errno;
    int theirs[] = {move_above_fixed(sockets[1]), move_above_fixed(pipe_ends[1]),
                    move_above_fixed(topology_fd), move_above_fixed(ops_fd)};
    if (ready)
        failure = spawn(child, environment, theirs[0], theirs[1], theirs[2], theirs[3]);
    for (size_t i = 0; i < G_N_ELEMENTS(theirs); i++)
        close(theirs[i]);
    child->socket = sockets[0];
    child->output = pipe_ends[0];

    expect_reply(child);
    if (failure) {
        child->pid = 0;
        give_up(child, STATUS_FAILED,
                "cannot start " WORKER_PROGRAM ", which belongs beside this program: %s",
                g_strerror(failure));
    }
    return child;
}

/* Takes at most a pipeful or so, because a worker may write faster than we read. */
static void read_output(Child *child)
{
    char bytes[16384];
    for (int chunks = 0; child->output >= 0 && chunks < 64; chunks++) {
        ssize_t length = read(child->output, bytes, sizeof bytes);
        if (length < 0)
            return;
        if (length == 0) {
            close(child->output);
            child->output = -1;
        }
        nccl_log_feed(child->log, bytes, length);
        if (child->log_file)
            fwrite(bytes, 1, length, child->log_file);
    }
}

/* False when the worker is still there after `limit_us`. */
static bool reap(Child *child, gint64 limit_us, int *wait_status)
{
    gint64 deadline_us = g_get_monotonic_time() + limit_us;
    while (waitpid(child->pid, wait_status, WNOHANG) == 0) {
        if (g_get_monotonic_time() > deadline_us)
            return false;
        g_usleep(REAP_NAP_US);
    }
    child->pid = 0;
    return true;
}

static void report_death(Child *child)
{
    int wait_status = 0;
    if (!reap(child, EXIT_LIMIT_US, &wait_status))
        give_up(child, STATUS_CRASHED, "the worker closed its socket");
    else if (WIFSIGNALED(wait_status))
        give_up(child, STATUS_CRASHED, "the worker died of signal %d (%s)%s", WTERMSIG(wait_status),
                g_strsignal(WTERMSIG(wait_status)),
                WTERMSIG(wait_status) == SIGKILL ? ", perhaps for lack of host memory" : "");
    else
        give_up(child, STATUS_CRASHED, "the worker exited with status %d",
                WEXITSTATUS(wait_status));
}

void child_send(Child *child, const Request *request)
{
    expect_reply(child);
    /* If this fails the worker is dead, and the next poll finds out how it died. */
    send(child->socket, request, sizeof *request, MSG_NOSIGNAL);
}

void child_poll(Child *child, int wait_ms)
{
    gint64 until_us = g_get_monotonic_time() + wait_ms * G_TIME_SPAN_MILLISECOND;
    for (gint64 now_us = 0; child->busy && (now_us = g_get_monotonic_time()) < until_us;) {
        struct pollfd watched[] = {{child->socket, POLLIN, 0}, {child->output, POLLIN, 0}};
        poll(watched, G_N_ELEMENTS(watched), (int)((until_us - now_us) / 1000) + 1);
        if (watched[0].revents) {
            child->busy = false;
            if (recv(child->socket, &child->reply, sizeof child->reply, 0) != sizeof child->reply)
                report_death(child);
        } else if (now_us > child->deadline_us) {
            give_up(child, STATUS_TIMEOUT, "no answer in %d s (--timeout)", child->timeout_s);
        }
        read_output(child);
    }
    /* NCCL's result code is the same for every CUDA error, so only its warning tells. */
    if (child->reply.status == STATUS_FAILED && child->log->out_of_memory)
        child->reply.status = STATUS_OOM;
}

static void child_wait(Child *child)
{
    while (child->busy)
        child_poll(child, 1000);
}

Child *child_start_asking(const Request *request, int timeout_s)
{
    g_autoptr(Words) environment = environment_base();
    Child *child = child_start(environment, NULL, NULL, timeout_s);
    child_wait(child);
    if (child->reply.status == STATUS_OK)
        child_send(child, request);
    return child;
}

bool child_answer(Child *asked, Reply *reply, GError **error)
{
    g_autoptr(Child) child = asked;
    child_wait(child);
    *reply = child->reply;
    g_autofree char *cause = child_note(child);
    return reply->status == STATUS_OK || fail(error, EXIT_CANNOT_MEASURE, "%s", cause);
}

bool child_identify(Library *library, int timeout_s, GError **error)
{
    Request request = {.kind = library->product == &nccl_product ? REQUEST_LOAD_NCCL
                                                                 : REQUEST_LOAD_NVSHMEM};
    g_strlcpy(request.path, library->path, sizeof request.path);
    Reply reply;
    return child_answer(child_start_asking(&request, timeout_s), &reply, error) &&
           library_identify(library, reply.library.path,
                            version_from_code(reply.library.version_code), error);
}

char *child_note(const Child *child)
{
    g_autoptr(GString) note = g_string_new(child->reply.note);
    if (status_ends_case(child->reply.status))
        nccl_log_append_warnings(child->log, note);
    return g_utf8_make_valid(note->str, -1);
}

void child_free(Child *child)
{
    if (child->pid) {
        kill(child->pid, SIGKILL);
        if (!reap(child, REAP_LIMIT_US, NULL))
            say("warning: worker %d on %s does not die, and may disturb later cases", child->pid,
                g_get_host_name());
    }
    close(child->socket);
    close(child->output);
    nccl_log_free(child->log);
    g_free(child);
}
