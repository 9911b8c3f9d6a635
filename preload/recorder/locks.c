/*
 * A job's signal handler may call exit(), and never come back. Were one of our locks held then,
 * each thread that an exit handler waits for could wait for the lock. So a thread that holds one
 * takes no signal, and cannot be cancelled.
 */
#include "locks.h"

#include <stddef.h>

static pthread_mutex_t books_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local int locks_held, jobs_cancel_state;
static _Thread_local sigset_t jobs_mask;

/* A fault cannot wait: the kernel would end the process. */
void signals_block(sigset_t *before)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

void lock_take(pthread_mutex_t *lock)
{
    if (!locks_held) {
        signals_block(&jobs_mask);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &jobs_cancel_state);
    }
    locks_held++;
    pthread_mutex_lock(lock);
}

void lock_release(pthread_mutex_t *lock)
{
    pthread_mutex_unlock(lock);
    if (--locks_held == 0) {
        pthread_setcancelstate(jobs_cancel_state, NULL);
        pthread_sigmask(SIG_SETMASK, &jobs_mask, NULL);
    }
}

void recorder_lock(void)
{
    lock_take(&books_lock);
}

void recorder_unlock(void)
{
    lock_release(&books_lock);
}
