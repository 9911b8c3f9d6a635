/* Command-line parsing that never exits, so that under MPI one rank can speak for all. */
#pragma once

#include "base/error.h"

/* The flags that every program answers, in place of its work. */
typedef struct {
    gboolean help, version;
} Questions;

/*
 * Parses `entries` and those two, and leaves the program's name and its operands in `args`.
 *
 * Declare text flags as G_OPTION_ARG_FILENAME: those reach us as typed, whatever the locale. One
 * that is given twice with two values is refused.
 */
bool flags_parse(GOptionContext *context, const GOptionEntry *entries, GStrv *args,
                 Questions *asked, GError **error);

/* The text to print, or NULL if nothing was asked. */
char *flags_answer(GOptionContext *context, Questions asked);

/* Refuses a flag that was given `count` values, unless they are all the same. */
bool flag_check_once(const char *name, char *const *values, guint count, GError **error);
