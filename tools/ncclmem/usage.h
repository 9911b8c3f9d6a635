/* A subcommand's own flags and its --help. */
#pragma once

#include "launch/subject.h"

typedef struct {
    const char *operands; /* or NULL */
    const char *summary;  /* NULL, with a request, for the help of the benchmark that it names */
    const char *description;
    const GOptionEntry *entries;
    CommandRequest
        *request; /* gets the operands and any benchmark's flags; NULL if it takes none */
} CommandUsage;

/*
 * Takes the flags out of `args`. Returns false when there is nothing more to do: on an error, and
 * after --help or --version.
 */
bool usage_parse(GStrv *args, CommandUsage usage, GError **error);
