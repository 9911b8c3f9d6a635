/* A bisection's answer, in words. */
#pragma once

#include "search/bisect/bisection.h"

/* Appends the answer in one sentence, and in full. */
void answer_write_headline(const Bisection *bisection, GString *out);
void answer_write(const Bisection *bisection, GString *out);

/* What a bug report has besides the search. */
typedef struct {
    const char *const *flags;      /* those of the user's that the answer depends on */
    const char *explained, *tuned; /* those commands' output, or empty */
} Appendix;

void bug_report_write(const Bisection *bisection, const Appendix *appendix, GString *out);
