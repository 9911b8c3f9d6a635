/* NCCL's collectives, sends and groups. */
#pragma once

#include "call.h"

typedef enum { USES_COMM, ADDS_TO_COMM, MAKES_COMM, ENDS_COMM } CommEffect;

/* Makes a call to NCCL for the communicator, which a group that is open then works for too. */
Word call_nccl(const Call *call, int comm, CommEffect effect);

/* Whether this thread has a group open. */
bool calls_are_grouped(void);
