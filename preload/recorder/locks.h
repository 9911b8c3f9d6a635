/*
 * The driver's API has no handle for the library itself, so each file keeps its state in statics. A
 * function that is marked "locked" needs recorder_lock() held. No signal is delivered to a thread
 * that holds a lock.
 */
#pragma once

#include <pthread.h>
#include <signal.h>

void signals_block(sigset_t *before);
void lock_take(pthread_mutex_t *lock);
void lock_release(pthread_mutex_t *lock);
void recorder_lock(void);
void recorder_unlock(void);
