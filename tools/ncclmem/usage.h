/* A subcommand's own flags and its --help. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *operands; /* or NULL */
    const char *summary, *description;
    const GOptionEntry *entries;
    bool keeps_unknown; /* flags that it does not know stay among the operands */
} CommandUsage;

/*
 * Takes the flags out of `args`. Returns false when there is nothing more to do: on an error, and
 * after --help or --version.
 */
bool usage_parse(GStrv *args, CommandUsage usage, GError **error);
