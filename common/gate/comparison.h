/* The gate: pairs the cases of two result sets and judges each pair. docs/gate.md has the rules. */
#pragma once

#include "gate/judgement.h"

typedef struct {
    Verdict verdict;
    GPtrArray *judgements; /* gravest first. They borrow from both result sets. */
    GPtrArray *remarks;    /* on the files as a whole */
} Comparison;

/* Fails only when a label that the rules name is not there. Both sets may be the same one. */
Comparison *comparison_new(const Results *baseline, const Results *current, const Rules *rules,
                           GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

ExitCode comparison_exit_code(const Comparison *comparison);

/* The report for a terminal. */
char *comparison_text(const Comparison *comparison);
