/* The process's file. Each line goes to the kernel as it ends, and so outlasts a SIGKILL. */
#include "recorder.h"

#include "file_identity.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Clear of the numbers that a job takes for its own without asking. */
#define LOWEST_DESCRIPTOR 200
#define LONGEST_TEXT 1024
#define MOST_NAMESAKES 1000

static struct {
    int fd;
    uint64_t identity;
    char stem[PATH_MAX]; /* its path, less the suffix */
    int64_t bytes;
    size_t length;
    char line[256 * KIB];
    Map notes;
} journal;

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
        recorder_give_up("the job closed its file");
    /* To write past the job's limit would raise SIGXFSZ. */
    else if (journal.bytes > RECORDING_MAX_BYTES || (rlim_t)journal.bytes > limit.rlim_cur)
        recorder_give_up("its file has reached the largest size allowed");
    else if (write(journal.fd, bytes, length) != (ssize_t)length)
        recorder_give_up(strerror(errno));
}

/* Containers of one host may share their PIDs, and an exec keeps its own. */
static int create_file(const char *folder)
{
    char host[HOST_NAME_MAX + 1] = "";
    char path[sizeof journal.stem + sizeof RECORDING_SUFFIX];
    gethostname(host, sizeof host - 1);
    int fd = -1;
    errno = EEXIST;
    for (int copy = 0; fd < 0 && errno == EEXIST && copy < MOST_NAMESAKES; copy++) {
        snprintf(journal.stem, sizeof journal.stem, "%s/%s-%d%s%.0d", folder, host, getpid(),
                 copy ? "-" : "", copy);
        snprintf(path, sizeof path, "%s" RECORDING_SUFFIX, journal.stem);
        fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    }
    return fd;
}

int journal_open(const char *folder)
{
    int low = create_file(folder);
    if (low < 0)
        return errno;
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
    return 0;
}

/* A new name needs no room on the disk, as one more line would. */
void journal_abandon(void)
{
    char before[sizeof journal.stem + sizeof RECORDING_SUFFIX];
    char after[sizeof journal.stem + sizeof RECORDING_STOPPED_SUFFIX];
    snprintf(before, sizeof before, "%s" RECORDING_SUFFIX, journal.stem);
    snprintf(after, sizeof after, "%s" RECORDING_STOPPED_SUFFIX, journal.stem);
    rename(before, after);
    if (is_still_ours())
        fcntl(journal.fd, F_SETLK, &(struct flock){.l_type = F_UNLCK});
}

void journal_close(void)
{
    if (is_still_ours())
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
        recorder_give_up("a line is too long");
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
    if (recorder_is_on())
        write_out(journal.line, journal.length);
    journal.length = RECORDING_CHECK_LENGTH;
}

void journal_note_locked(const char *kind, const char *name)
{
    uint64_t key = hash_bytes(hash_bytes(HASH_START, kind, strlen(kind)), name, strlen(name));
    if (map_find(&journal.notes, key) || !map_add(&journal.notes, key, sizeof key))
        return;
    journal_add("%s", kind);
    journal_add_text(name);
    journal_end();
}

void journal_note(const char *kind, const char *name)
{
    recorder_lock();
    journal_note_locked(kind, name);
    recorder_unlock();
}
