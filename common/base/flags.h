/* Command-line parsing that never exits, so that under MPI one rank can speak for all. */
#pragma once

#include "base/error.h"

/*
 * Parses `entries`, plus --help and --version, and leaves the program's name and its
 * operands in `args`. For --help or --version it sets `*answer` to the text to print.
 *
 * Declare text flags as G_OPTION_ARG_FILENAME: those reach us as typed, whatever the locale. One
 * that is given twice with two values is refused.
 */
bool flags_parse(GOptionContext *context, const GOptionEntry *entries, GStrv *args, char **answer,
                 GError **error);
