/* The process's file. Each line goes to the kernel as it ends, and so outlasts a SIGKILL. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Clear of the numbers that a job takes for its own without asking. */
#define LOWEST_DESCRIPTOR 200
#define LONGEST_TEXT 1024
#define MOST_NAMESAKES 1000

static struct {
    int fd;
    struct stat file;
    int64_t bytes;
    size_t length;
    char line[256 * KIB];
    Map notes;
} journal;

/* A job may close every descriptor, and then open a file of its own with that number. */
static bool is_still_ours(void)
{
    struct stat now;
    return fstat(journal.fd, &now) == 0 && now.st_dev == journal.file.st_dev &&
           now.st_ino == journal.file.st_ino;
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
    char path[PATH_MAX];
    gethostname(host, sizeof host - 1);
    int fd = -1;
    errno = EEXIST;
    for (int copy = 0; fd < 0 && errno == EEXIST && copy < MOST_NAMESAKES; copy++) {
        snprintf(path, sizeof path, "%s/%s-%d%s%.0d" RECORDING_SUFFIX, folder, host, getpid(),
                 copy ? "-" : "", copy);
        fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    }
    return fd;
}

bool journal_open(const char *folder)
{
    int low = create_file(folder);
    journal.fd = low < 0 ? low : fcntl(low, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (journal.fd < 0 || close(low) != 0 || fstat(journal.fd, &journal.file) != 0) {
        recorder_give_up(strerror(errno));
        return false;
    }
    /* The lock ends with the process, so a reader can tell whether that is still running. */
    fcntl(journal.fd, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    char header[64];
    write_out(header, snprintf(header, sizeof header, RECORDING_HEADER "%d\n", RECORDING_VERSION));
    journal.length = RECORDING_CHECK_LENGTH;
    return true;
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
