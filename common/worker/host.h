/* What this process holds on the host, read from /proc and the allocator. */
#pragma once

#include "worker/protocol.h"

/* Sets `host_rss_bytes`, `host_pinned_bytes`, `heap_bytes`, `fds` and `threads`. */
void host_sample(Sample *sample);

/* Closes every descriptor from `first` on: those that the launcher and MPI left open. */
void host_close_descriptors(int first);
