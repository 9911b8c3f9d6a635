#include "journal.h"

#include "environment.h"
#include "file_identity.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Clear of the numbers that a job takes for its own without asking. */
#define LOWEST_DESCRIPTOR 200
#define LONGEST_TEXT 1024
#define MOST_NAMESAKES 1000

enum { NOT_OPENED, OPEN, CLOSED };

static struct {
    atomic_int state;
    int64_t start_us;
    int fd;
    uint64_t identity;
    char path[PATH_MAX];
    int64_t bytes;
    size_t length;
    char line[256 * KIB];
} journal;

int64_t read_clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t journal_time_us(void)
{
    return read_clock_us(CLOCK_MONOTONIC) - journal.start_us;
}

bool journal_is_open(void)
{
    return journal.state == OPEN;
}

/* A job may close every descriptor, and then open a file of its own with that number. */
static bool is_still_ours(void)
{
    return file_identity(journal.fd, "") == journal.identity;
}

static void write_out(const char *bytes, size_t length)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    journal.bytes += (int64_t)length;
    errno = ENOSPC; /* which a short write does not set */
    if (!is_still_ours())
        journal_give_up("the job closed its file");
    /* To write past the job's limit would raise SIGXFSZ. */
    else if (journal.bytes > RECORDING_MAX_BYTES || (rlim_t)journal.bytes > limit.rlim_cur)
        journal_give_up("its file has reached the largest size allowed");
    else if (write(journal.fd, bytes, length) != (ssize_t)length)
        journal_give_up(strerror(errno));
}

/* Containers of one host may share their PIDs, and an exec keeps its own: those are copies. */
static void name_file(char path[PATH_MAX], int pid, int copy)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    if (snprintf(path, PATH_MAX, "%s/%s-%d%s%.0d" RECORDING_SUFFIX, environment()->folder, host,
                 pid, copy ? "-" : "", copy) >= PATH_MAX)
        *path = '\0';
}

bool journal_exists_for(int pid)
{
    char path[PATH_MAX];
    name_file(path, pid, 0);
    return access(path, F_OK) == 0;
}

static int create_file(void)
{
    int fd = -1;
    errno = EEXIST;
    for (int copy = 0; fd < 0 && errno == EEXIST && copy < MOST_NAMESAKES; copy++) {
        name_file(journal.path, getpid(), copy);
        fd = open(journal.path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    }
    return fd;
}

int journal_open(void)
{
    int low = create_file();
    if (low < 0)
        return errno;
    journal.start_us = read_clock_us(CLOCK_MONOTONIC);
    /* Under a small `ulimit -n` there is no such number, and it stays where it is. */
    int high = fcntl(low, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (high >= 0)
        close(low);
    journal.fd = high >= 0 ? high : low;
    journal.identity = file_identity(journal.fd, "");
    /* The lock ends with the process, so a reader can tell whether that is still running. */
    fcntl(journal.fd, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    char header[64];
    write_out(header, snprintf(header, sizeof header, RECORDING_HEADER "%d\n", RECORDING_VERSION));
    journal.length = RECORDING_CHECK_LENGTH;
    atomic_compare_exchange_strong(&journal.state, &(int){NOT_OPENED}, OPEN);
    return 0;
}

void journal_give_up(const char *why)
{
    if (atomic_exchange(&journal.state, CLOSED) == CLOSED)
        return;
    if (stderr_is_usable())
        dprintf(STDERR_FILENO, "ncclmem: process %d is no longer recorded, and goes on: %s\n",
                getpid(), why);
    /* A new name needs no room on the disk, as one more line would. */
    char after[sizeof journal.path + sizeof RECORDING_STOPPED_SUFFIX];
    int stem_length = (int)strlen(journal.path) - (int)strlen(RECORDING_SUFFIX);
    snprintf(after, sizeof after, "%.*s" RECORDING_STOPPED_SUFFIX, stem_length, journal.path);
    rename(journal.path, after);
    if (is_still_ours())
        fcntl(journal.fd, F_SETLK, &(struct flock){.l_type = F_UNLCK});
}

void journal_close(void)
{
    journal.state = CLOSED;
}

void journal_leave_to_parent(void)
{
    if (atomic_exchange(&journal.state, CLOSED) == OPEN && is_still_ours())
        close(journal.fd);
}

void journal_add(const char *format, ...)
{
    size_t room = sizeof journal.line - journal.length;
    va_list arguments;
    va_start(arguments, format);
    size_t length = vsnprintf(journal.line + journal.length, room, format, arguments);
    va_end(arguments);
    if (length < room)
        journal.length += length;
    else
        journal_give_up("a line is too long");
}

/* A word has no space, and "-" is the empty one. */
void journal_add_text(const char *text)
{
    journal_add(*text ? " " : " -");
    for (int i = 0; text[i] && i < LONGEST_TEXT; i++) {
        unsigned char byte = text[i];
        bool is_plain = byte > ' ' && byte <= '~' && byte != '%' && (byte != '-' || i);
        journal_add(is_plain ? "%c" : "%%%02X", byte);
    }
}

void journal_end(void)
{
    char check[RECORDING_CHECK_LENGTH + 1];
    snprintf(check, sizeof check, "%04x ",
             recording_check(journal.line + RECORDING_CHECK_LENGTH,
                             journal.length - RECORDING_CHECK_LENGTH));
    memcpy(journal.line, check, RECORDING_CHECK_LENGTH);
    journal_add("\n");
    if (journal_is_open())
        write_out(journal.line, journal.length);
    journal.length = RECORDING_CHECK_LENGTH;
}
