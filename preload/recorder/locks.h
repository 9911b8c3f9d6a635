/*
 * The driver's API has no handle for the library itself, so each file keeps its state in statics. A
 * function that is marked "locked" needs recorder_lock() held. No signal is delivered to a thread
 * that holds a lock.
 */
#pragma once

#include <pthread.h>
#include <signal.h>

typedef struct {
    sigset_t mask;
    int cancel_state;
} ThreadState;

/* A thread releases its locks in the opposite order to that in which it took them. */
typedef struct {
    pthread_mutex_t mutex;
    ThreadState before; /* its holder's */
} Lock;

void signals_block(sigset_t *before);
void lock_take(Lock *lock);
void lock_release(Lock *lock);
void recorder_lock(void);
void recorder_unlock(void);
