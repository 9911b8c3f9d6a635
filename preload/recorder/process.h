/* The recording's life in one process: its start, its own thread, forks, and the end. */
#pragma once

#include <stdbool.h>

/* Starts the recording at its first call. Returns whether it is on. */
bool recorder_start(void);

/* A function was left alone, as there was no room for its hook. */
extern bool recorder_lacks_hooks;

/*
 * host_memory.c. Brings the host's accounts up to date. The kinds are left as they were if reading
 * them has taken too long, and at the end, when the thread that exits may hold malloc()'s lock.
 */
void host_memory_read(bool is_the_end);
