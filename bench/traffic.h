/* The calls that a benchmark makes on a new communicator. NCCL connects each algorithm at its first
 * use, so these decide what the communicator costs. */
#pragma once

#include "model/job_params.h"
#include "sweep/cases/case.h"

/* Whose calls they are. */
typedef struct {
    int comm;
    const char *name; /* of the communicator, which then starts each step's; or NULL */
    int index;
} Traffic;

bool traffic_is_mixed(const Case *item);

/* Appends a step of these ops, or of none for an init or a split, with the traffic's names. */
void traffic_add_step(Plan *plan, Traffic traffic, Step step, const Op *ops, int count);

/* Appends one collective, named with `suffix`. */
void traffic_add_call(Plan *plan, Traffic traffic, Collective collective, int64_t bytes,
                      const char *suffix);

/* Appends all-reduces of 4 bytes, `bytes` and `large_bytes`, an all-gather and a reduce-scatter. */
void traffic_add_mix(Plan *plan, Traffic traffic, int64_t bytes, int64_t large_bytes);

/* The large message of a mix. */
int64_t traffic_large_bytes(int64_t bytes);
