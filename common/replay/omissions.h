/* The sentences that say what a replay lacks of its job. */
#pragma once

#include "base/text.h"

/* Whether the replay has all the work that takes memory, even so. One that is not known is not. */
bool omission_is_harmless(const char *sentence);

void omission_add(StringSet *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);
