/* The recording's life in one process: its start, its own thread, forks, and the end. */
#include "recorder.h"

#include "sensors/host.h"
#include "sensors/launcher_rank.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TICK_US 250000
#define TICKS_PER_HOST_READING 4
#define PATIENCE_S 1

enum { NOT_STARTED, ON, OFF };

static struct {
    atomic_int state;
    pid_t pid;
    int64_t start_us;
    pthread_mutex_t lock;
    char folder[PATH_MAX]; /* as it was at the start, since a job may clear its environment */
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

atomic_int_least64_t recorder_work;

static int64_t read_clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t recorder_time_us(void)
{
    return read_clock_us(CLOCK_MONOTONIC) - process.start_us;
}

bool recorder_is_on(void)
{
    return process.state == ON;
}

void recorder_give_up(const char *why)
{
    if (atomic_exchange(&process.state, OFF) != OFF)
        dprintf(STDERR_FILENO, "ncclmem: process %d is no longer recorded, and goes on: %s\n",
                getpid(), why);
}

void recorder_lock(void)
{
    pthread_mutex_lock(&process.lock);
}

void recorder_unlock(void)
{
    pthread_mutex_unlock(&process.lock);
}

bool lock_patiently(pthread_mutex_t *lock)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += PATIENCE_S;
    return pthread_mutex_timedlock(lock, &limit) == 0;
}

static void read_host(void)
{
    int64_t pinned_bytes = read_host_pinned_bytes();
    int64_t other_bytes = read_host_rss_bytes();
    if (!lock_patiently(&process.lock))
        return;
    accounts_set_host(pinned_bytes, other_bytes);
    recorder_unlock();
}

static void *keep_watch(void *unused)
{
    for (unsigned tick = 0; recorder_is_on(); tick++) {
        if (tick % TICKS_PER_HOST_READING == 0)
            read_host();
        if (bindings_have_overflowed())
            journal_note("limit", "functions");
        gpus_read();
        recorder_lock();
        accounts_write(false);
        calls_write_counts(false);
        recorder_unlock();
        usleep(TICK_US);
    }
    return unused;
}

/* It may be in the child of a vfork(). */
static void write_end(void)
{
    if (!recorder_is_on() || getpid() != process.pid || !lock_patiently(&process.lock))
        return;
    accounts_write(true);
    calls_write_counts(true);
    journal_add("end %lld", (long long)recorder_time_us());
    journal_end();
    process.state = OFF;
    recorder_unlock();
}

static void finish(void)
{
    if (!recorder_is_on())
        return;
    read_host();
    write_end();
    gpus_await_reading();
}

/* CUDA does not work in the child of a process that has used it, so there is nothing to record. */
static void leave_to_parent(void)
{
    if (atomic_exchange(&process.state, OFF) == ON)
        journal_close();
}

static void write_identity(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    journal_add("process %lld %d %d", (long long)read_clock_us(CLOCK_REALTIME), process.pid,
                launcher_rank());
    journal_add_text(host);
    journal_add_text(program_invocation_short_name);
    journal_end();
}

/* No signal of the job's may be delivered to our thread. */
static int start_thread(void)
{
    pthread_t thread;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, keep_watch, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? error : pthread_detach(thread);
}

static void start(void)
{
    process.pid = getpid();
    process.start_us = read_clock_us(CLOCK_MONOTONIC);

    recorder_lock();
    int expected = NOT_STARTED;
    bool is_open = *process.folder && journal_open(process.folder) &&
                   atomic_compare_exchange_strong(&process.state, &expected, ON);
    if (is_open)
        write_identity();
    recorder_unlock();
    if (!is_open) {
        process.state = OFF;
        return;
    }
    pthread_atfork(NULL, NULL, leave_to_parent);
    atexit(finish);
    int error = start_thread();
    if (error)
        recorder_give_up(strerror(error));
}

/* It runs in both copies. Its mark tells a job that used no GPU from one that was not followed. */
__attribute__((constructor)) static void take_folder(void)
{
    const char *folder = getenv(RECORDER_FOLDER);
    if (!folder || *process.folder)
        return;
    snprintf(process.folder, sizeof process.folder, "%s", folder);
    char mark[PATH_MAX + sizeof RECORDING_LOADED_FILE];
    snprintf(mark, sizeof mark, "%s/" RECORDING_LOADED_FILE, process.folder);
    int before = errno;
    int fd = binder_has_watched() ? open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
    if (fd >= 0)
        close(fd);
    errno = before;
}

bool recorder_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (process.state == NOT_STARTED) {
        take_folder(); /* another library's constructor may run before ours */
        /*
         * Its first call loads a library. That must happen neither inside a call of the driver's
         * nor inside the once, for which a thread that holds the loader's lock may be waiting.
         */
        backtrace(&(void *){NULL}, 1);
        pthread_once(&once, start);
    }
    return recorder_is_on();
}

static Word exit_at_once(const Call *call)
{
    write_end();
    return call_real(call);
}

const Hook libc_hooks[] = {
    HOOK("pthread_create", thread_create),
    HOOK("_exit", exit_at_once),
    {0},
};
