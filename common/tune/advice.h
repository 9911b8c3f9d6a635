/* What a tuning found, in words. */
#pragma once

#include "tune/tuning.h"

/* Appends the tables and the advice. */
void tuning_write(const Tuning *tuning, GString *out);
