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
