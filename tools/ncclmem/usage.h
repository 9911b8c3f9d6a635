/* A subcommand's own flags and its --help. */
#pragma once

#include "gate/rules.h"
#include "launch/subject.h"

#define WHAT_HELP "WHAT is a benchmark with its flags, a matrix, or a recording's folder.\n"

typedef struct {
    const char *operands; /* or NULL */
    const char *summary;  /* NULL, with a request, for the help of the benchmark that it names */
    const char *description;
    const GOptionEntry *entries;
    CommandRequest *request; /* gets the operands and any benchmark's flags; or NULL */
} CommandUsage;

/*
 * Takes the flags out of `args`. Returns false when there is nothing more to do: on an error, and
 * after --help or --version.
 */
bool usage_parse(GStrv *args, CommandUsage usage, GError **error);

/* Which of the gate's flags a command takes. Each has those before it too. */
typedef enum { RULES_OF_SEARCH, RULES_OF_GATE, RULES_OF_REPORT, RULES_OF_COMPARE } RuleScope;

/* rule_flags.c. As usage_parse(), with those added. Files come first, so that flags win. */
bool usage_parse_rules(GStrv *args, CommandUsage usage, RuleScope scope, Rules *rules,
                       GError **error);

/* Refuses, before anything is measured, a file that could not be written. `path` may be NULL. */
bool usage_check_output(const char *flag, const char *path, GError **error);
