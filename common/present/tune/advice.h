/* What a tuning found, in words. */
#pragma once

#include "search/tune/tuning.h"

/* Appends the tables and the advice. */
void tuning_write(const Tuning *tuning, GString *out);
