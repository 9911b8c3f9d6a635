/* A name for a file that rank 0 writes for us. The file goes with it, or when a signal ends us. */
#pragma once

#include <glib.h>

/* They are freed in the reverse order of their making, as g_autoptr does it. */
typedef char Scratch;
Scratch *scratch_new(const char *suffix);
void scratch_free(Scratch *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
