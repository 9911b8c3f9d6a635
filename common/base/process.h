/* Child processes of the command-line tools. */
#pragma once

#include <glib.h>

/* A GSpawnChildSetupFunc: the child gets `signal`, a GINT_TO_POINTER, when we die. */
void die_with_parent(gpointer signal);
