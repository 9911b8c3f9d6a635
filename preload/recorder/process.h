/* The recording's life in one process: its start, its own thread, forks, and the end. */
#pragma once

#include <stdbool.h>

/* Starts the recording at its first call. Returns whether it is on. */
bool recorder_start(void);

/* A function was left alone, as there was no room for its hook. */
extern bool recorder_lacks_hooks;
