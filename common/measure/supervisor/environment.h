/* A worker's environment: ours, then the case's settings, then what its fabric and our log need. */
#pragma once

#include "measure/fabrics/staging.h"

/* Our own, less the launcher's and MPI's variables. */
Words *environment_base(void);

/*
 * The NCCL_, NVSHMEM_ and CUDA_ settings that this NCCL, which may be NULL, sees in an environment
 * and in its nccl.conf. `origins`, unless NULL, gets the "file:line" of each that is in a file.
 */
Words *environment_seen(const Version *nccl, Words *environment, Words *origins);

/* The same for a case's library and settings, without those of its fabric. */
Words *environment_seen_in_case(const Case *item, Words *origins);

/* Refuses a setting of the case that could not take effect, and a fabric that is not installed. */
bool environment_check(const Case *item, const Staging *staging, GError **error);

/* Also sets `*inherited` to the CSV's column of that name, which is interned. */
Words *environment_for_case(const Case *item, const Staging *staging, const char **inherited);

/* Puts one of our libraries first in LD_PRELOAD, and perhaps in LD_AUDIT. */
void environment_preload(Words *environment, const char *library, bool audits);
