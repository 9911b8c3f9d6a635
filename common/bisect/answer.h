/* A bisection's answer, in words. */
#pragma once

#include "bisect/bisection.h"

/* Appends the answer. Its first line has the gist. */
void answer_write(const Bisection *bisection, GString *out);

/* For a FINDING_LEAK: appends the steps of a cycle in which the two differ. */
void leak_write_steps(const Finding *finding, GString *out);
