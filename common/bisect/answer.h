/* A bisection's answer, in words. */
#pragma once

#include "bisect/bisection.h"

/* Appends the answer in one sentence, and in full. */
void answer_write_headline(const Bisection *bisection, GString *out);
void answer_write(const Bisection *bisection, GString *out);

/* `flags` are those of the user's that the answer depends on, and `answer` is all that was printed.
 */
void bug_report_write(const Bisection *bisection, const char *const *flags, const char *answer,
                      GString *out);

/* leak.c, for a FINDING_LEAK */

/* "176.0 B per call", or "none". */
void leak_write_figure(const Finding *finding, int64_t figure, GString *out);

/* Appends a line for each of its two cases that leaks. */
void leak_write_verdicts(const Finding *finding, GString *out);

/* Appends the steps of a cycle in which the two differ. */
void leak_write_steps(const Finding *finding, GString *out);
