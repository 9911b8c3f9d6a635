/*
 * A launch script that sets LD_PRELOAD drops the preloaded copy, and leaves the auditing one. That
 * one runs before any code of the program's, so it can start the program again with both.
 */
#pragma once

#include <stdbool.h>

/* Whether the loader was told to preload the library of this name. */
bool is_preloaded(const char *library);

/* Starts this program again, with the library preloaded too. It returns only if it cannot. */
void restart_with_preload(const char *library, char **argv);

/* After a restart, leaves the program the LD_PRELOAD that it was given. It may test for that. */
void restart_hide_preload(void);
