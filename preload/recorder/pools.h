/* Stream-ordered pools. What one has reserved counts for whoever allocated from it first. */
#pragma once

#include "accounts.h"

/* These three are locked. A pool is removed only while readings are held. */
bool pool_is_known(const void *handle);
void pool_add(void *handle, int gpu, Account *account);
void pool_remove(const void *handle);

/* Brings its account up to date. */
void pool_read(void *handle);

/* The same for all pools of a GPU. Readings must be held. */
void pools_read(int gpu);
