/* The parts of the twin fabric. docs/twin.md gives the model. */
#pragma once

#include "measure/fabrics/hooks.h"

/* The NCCL_ settings that the case's library will see, but for the fabric's own. */
Words *twin_settings(const Case *item);

/* Whether NCCL will set NVLS up for a communicator that has this many ranks on each node. */
bool twin_has_nvls(const Case *item, Words *settings, int ranks_on_node);

/* Whether NCCL is shown the machine's HCAs. */
bool twin_has_hcas(const Case *item);

/* Why the plan cannot be measured with its launches left out, or NULL. */
const char *twin_why_kernels_must_run(const Case *item, Words *settings, const Plan *plan);

/* Its `find_fault`: holds what NCCL used against what the description implies. */
char *twin_find_fault(const Placement *placement, const Attempt *attempt);
