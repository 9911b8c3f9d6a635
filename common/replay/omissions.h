/* The sentences that say what a replay lacks of its job. */
#pragma once

#include "base/text.h"

/* Whether the replay has all the work that takes memory, even so. One that is not known is not. */
bool omission_is_harmless(const char *sentence);

/* Appends them as a workload's `omitted` and `approximated`. */
void omissions_write(StringSet *sentences, GString *out);
