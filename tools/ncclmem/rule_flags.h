/* The flags that say what the gate lets through. */
#pragma once

#include "usage.h"

#include "gate/rules.h"

/* Which of them a command takes. Each has those before it too. */
typedef enum { RULES_OF_SEARCH, RULES_OF_GATE, RULES_OF_REPORT, RULES_OF_COMPARE } RuleScope;

/* As usage_parse(), with these flags added. Files come first, so that flags have the last word. */
bool usage_parse_rules(GStrv *args, CommandUsage usage, RuleScope scope, Rules *rules,
                       GError **error);
