/* Other programs: where ours are, and how they end. */
#pragma once

#include <glib.h>

/* A GSpawnChildSetupFunc: the child gets `signal`, a GINT_TO_POINTER, when we die. */
void die_with_parent(gpointer signal);

/* The path of a file that was built along with the running program. */
const char *beside_program(const char *name);

/* The path of a program in the Python environment that has our wheel, or else the bare `name`. */
const char *companion_program(const char *name);

/* Of the YAML files in such a folder: the names, joined by commas; the path of one, or NULL. */
const char *shipped_names(const char *folder);
const char *shipped_path(const char *folder, const char *name);
