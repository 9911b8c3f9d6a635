/* The gate: pairs the cases of two result sets and judges each pair. docs/gate.md has the rules. */
#pragma once

#include "gate/judgement.h"

typedef struct {
    Verdict verdict;          /* a case that is skipped does not raise it */
    Verdict verdict_on_files; /* the part of it that the remarks below stand for */
    GPtrArray *judgements;    /* gravest first. They borrow from both result sets. */
    GArray *remarks;          /* of Remark, on the files as a whole */
    ExitCode run_code;        /* of the run that measured the current cases, where that is known */
} Comparison;

/* Fails only when a label that the rules name is not there. Both sets may be the same one. With no
 * baseline, only the budgets are judged. */
Comparison *comparison_new(const Results *baseline, const Results *current, const Rules *rules,
                           GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Adds what the run that measured the current cases warned of, which may be NULL, and its code. */
void comparison_add_run(Comparison *comparison, char **warnings, ExitCode code);

/* The verdict's or, for a pass, the run's. */
ExitCode comparison_exit_code(const Comparison *comparison);
