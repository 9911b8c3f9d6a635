/* A subcommand's own flags and its --help. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *operands; /* or NULL */
    const char *summary, *description;
    const GOptionEntry *entries;
    bool passes_flags; /* those of any benchmark are accepted, and come back after the operands */
} CommandUsage;

/*
 * Takes the flags out of `args`. Returns false when there is nothing more to do: on an error, and
 * after --help or --version.
 */
bool usage_parse(GStrv *args, CommandUsage usage, GError **error);

/* The same, but for --help and --version it sets `*answer` and prints nothing. */
bool usage_read(GStrv *args, CommandUsage usage, char **answer, GError **error);
