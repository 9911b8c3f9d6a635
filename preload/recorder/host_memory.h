/* The process's resident memory by kind, and that of the processes which it has started. */
#pragma once

#include <stdbool.h>

/*
 * Brings the accounts up to date, unless such readings have taken too much of the job's time. At
 * the end the heap is taken to be as it was, as the thread that exits may hold malloc()'s lock.
 */
void host_memory_read(bool is_the_end);
