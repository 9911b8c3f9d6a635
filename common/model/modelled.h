/* What a twin did not do as the described machine would: the `modelled` column. */
#pragma once

#include "base/text.h"

/*
 * "idle-kernels abort sm80-on-sm90", or any part of that, interned: a kernel that does nothing ran
 * for each of NCCL's, every destroy was an abort, and the GPUs are of different generations.
 */
const char *modelled_format(bool idles_kernels, bool aborts, int described_sm, int real_sm);

/* Adds a sentence for each word of such a text that it knows, which every answer must have. */
void modelled_collect_caveats(const char *text, const char *machine, StringSet *caveats);
