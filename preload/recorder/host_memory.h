/* The process's resident memory by kind, and that of the processes which it has started. */
#pragma once

#include <stdbool.h>

/*
 * Brings the accounts up to date. The kinds are left as they were if reading
 * them has taken too long, and at the end, when the thread that exits may hold malloc()'s lock.
 */
void host_memory_read(bool is_the_end);
