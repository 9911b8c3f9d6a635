/* What a twin did not do as the described machine would: the `modelled` column. */
#pragma once

#include "base/text.h"

typedef struct {
    bool idles_kernels;        /* a kernel that does nothing ran for each of NCCL's */
    bool aborts;               /* every destroy was an abort */
    int described_sm, real_sm; /* equal, as both 0, unless the generations differ */
} Modelled;

/* "idle-kernels abort sm80-on-sm90", or any part of that. It is interned. */
const char *modelled_format(Modelled modelled);

/* Adds a sentence for each word of such a text that it knows, which every answer must have. */
void modelled_collect_caveats(const char *text, const char *machine, StringSet *caveats);
