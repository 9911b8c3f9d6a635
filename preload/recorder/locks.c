/*
 * A job's signal handler may call exit(), and never come back. Were one of our locks held then,
 * each thread that an exit handler waits for could wait for the lock. So a thread that holds one
 * takes no signal, and cannot be cancelled.
 */
#include "locks.h"

#include <stddef.h>

static Lock books_lock = {.mutex = PTHREAD_MUTEX_INITIALIZER};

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

void lock_take(Lock *lock)
{
    ThreadState before;
    signals_block(&before.mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before.cancel_state);
    pthread_mutex_lock(&lock->mutex);
    lock->before = before;
}

void lock_release(Lock *lock)
{
    ThreadState before = lock->before;
    pthread_mutex_unlock(&lock->mutex);
    pthread_setcancelstate(before.cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &before.mask, NULL);
}

void recorder_lock(void)
{
    lock_take(&books_lock);
}

void recorder_unlock(void)
{
    lock_release(&books_lock);
}
