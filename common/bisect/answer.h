/* A bisection's answer, in words. */
#pragma once

#include "bisect/bisection.h"

/* Appends the answer in one sentence, and in full. */
void answer_write_headline(const Bisection *bisection, GString *out);
void answer_write(const Bisection *bisection, GString *out);

/* Of the `command` that was typed, and the `answer` that it printed. */
void bug_report_write(const Bisection *bisection, const char *command, const char *answer,
                      GString *out);
