/* The calls that a benchmark makes on a new communicator. NCCL connects each algorithm at its first
 * use, so these decide what the communicator costs. */
#pragma once

#include "model/job_params.h"
#include "sweep/cases/case.h"

bool traffic_is_mixed(const Case *item);

/* Appends all-reduces of 4 bytes, `bytes` and `large_bytes`, an all-gather and a reduce-scatter. */
void traffic_add_mix(Plan *plan, int comm, int index, int64_t bytes, int64_t large_bytes);

/* The large message of a mix. */
int64_t traffic_large_bytes(int64_t bytes);
