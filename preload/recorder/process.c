#include "process.h"

#include "environment.h"
#include "gpus.h"
#include "hooks.h"
#include "journal.h"
#include "python.h"
#include "sensors/launcher_rank.h"
#include "sequences.h"
#include "tensors.h"
#include "threads.h"

#include <errno.h>
#include <execinfo.h>
#include <limits.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#define TICK_US 250000

/* How long an exit waits for the last lines, should NVML or the disk hang. */
#define PATIENCE_US 5000000

static struct {
    atomic_bool has_started;
    pid_t pid;
    sem_t should_end, has_ended; /* to our thread, and from it */
} process;

bool recorder_lacks_hooks;

/* False if the time ran out. */
static bool wait_for(sem_t *semaphore, int64_t wait_us)
{
    int64_t limit_us = read_clock_us(CLOCK_REALTIME) + wait_us;
    struct timespec limit = {limit_us / 1000000, limit_us % 1000000 * 1000};
    int result = 0;
    do
        result = sem_timedwait(semaphore, &limit);
    while (result != 0 && errno == EINTR);
    return result == 0;
}

static void write_changes(bool is_the_end)
{
    tensors_write(is_the_end);
    recorder_lock();
    if (recorder_lacks_hooks)
        note_lack_locked("limit", "functions");
    accounts_write(is_the_end);
    calls_write_counts(is_the_end);
    if (is_the_end) {
        journal_line("end %lld", (long long)journal_time_us());
        journal_close();
    }
    recorder_unlock();
}

static void *keep_watch(void *unused)
{
    thread_is_in_recorder = true;
    bool ends = false;
    while (journal_is_open()) {
        /* A worker's readings are at its calls and marks. One in between would split a call's. */
        bool reads = !environment()->has_steps;
        if (reads)
            host_memory_read(ends);
        if (reads && !ends)
            gpus_read();
        write_changes(ends);
        ends = ends || wait_for(&process.should_end, TICK_US);
    }
    sem_post(&process.has_ended);
    return unused;
}

/*
 * Our thread writes the end, as this one may be in a signal handler that stopped malloc(). Its last
 * reading is then also over before the driver is unloaded. This may be the child of a vfork().
 */
static void finish(void)
{
    if (!journal_is_open() || getpid() != process.pid)
        return;
    sem_post(&process.should_end);
    wait_for(&process.has_ended, PATIENCE_US);
}

static void write_identity(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    journal_add("process %lld %d %d", (long long)read_clock_us(CLOCK_REALTIME), process.pid,
                launcher_rank());
    journal_add_text(host);
    journal_add_text(program_invocation_short_name);
    journal_line(" %d", getppid());
}

/* No signal of the job's may be delivered to our thread. */
static int start_thread(void)
{
    pthread_t thread;
    sigset_t before;
    signals_block(&before);
    int error = pthread_create(&thread, NULL, keep_watch, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? error : pthread_detach(thread);
}

static void start(void)
{
    process.pid = getpid();
    sem_init(&process.should_end, 0, 0);
    sem_init(&process.has_ended, 0, 0);

    recorder_lock();
    int error = *environment()->folder ? journal_open() : ENOENT;
    if (journal_is_open())
        write_identity();
    process.has_started = true;
    recorder_unlock();
    if (error)
        folder_mark_lost(error == EMFILE ? "it has as many open files as `ulimit -n` allows"
                                         : strerror(error));
    if (!journal_is_open())
        return;
    /* CUDA does not work in the child of a process that has used it. */
    pthread_atfork(NULL, NULL, journal_leave_to_parent);
    atexit(finish);
    error = start_thread();
    if (error)
        journal_give_up(strerror(error));
}

bool recorder_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!process.has_started) {
        /*
         * Each of these two needs the loader. That must happen neither inside a call of the
         * driver's nor inside the once, for which a thread that holds the loader's lock may be
         * waiting.
         */
        backtrace(&(void *){NULL}, 1);
        bool knows_python = python_find();
        pthread_once(&once, start);
        if (!knows_python && journal_is_open())
            note_lack("python", program_invocation_short_name);
    }
    return journal_is_open();
}

static Word exit_at_once(const Call *call)
{
    finish();
    return call_real(call);
}

const Hook libc_hooks[] = {
    HOOK("pthread_create", thread_create),
    HOOK("_exit", exit_at_once),
    HOOK("_Exit", exit_at_once),
    HOOK("quick_exit", exit_at_once),
    {0},
};
