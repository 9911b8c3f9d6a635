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
    sigset_t mask;
    signals_block(&mask);
    pthread_mutex_lock(&lock->mutex);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &lock->cancel_state);
    lock->mask = mask;
}

void lock_release(Lock *lock)
{
    sigset_t mask = lock->mask;
    pthread_setcancelstate(lock->cancel_state, NULL);
    pthread_mutex_unlock(&lock->mutex);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void recorder_lock(void)
{
    lock_take(&books_lock);
}

void recorder_unlock(void)
{
    lock_release(&books_lock);
}
