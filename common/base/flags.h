/* Command-line parsing that never exits, so that under MPI one rank can speak for all. */
#pragma once

#include "base/error.h"

/* The flags that every program answers, in place of its work. */
typedef struct {
    gboolean help, version;
} Questions;

/* Adds `entries` and those two to the context. */
void flags_declare(GOptionContext *context, const GOptionEntry *entries, Questions *asked);

/*
 * Declares and parses them, and leaves the program's name and its operands in `args`.
 *
 * Declare text flags as G_OPTION_ARG_FILENAME: those reach us as typed, whatever the locale. One
 * that is given twice with two values is refused.
 */
bool flags_parse(GOptionContext *context, const GOptionEntry *entries, GStrv *args,
                 Questions *asked, GError **error);

/* The text to print, or NULL if nothing was asked. */
char *flags_answer(GOptionContext *context, Questions asked);

/* Sets `*text` to the value that a flag was given `count` times, unless those differ. */
bool flag_take_one(const char *name, char *const *values, guint count, char **text, GError **error);
