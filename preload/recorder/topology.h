/*
 * Has NCCL dump its node into the recording, for `--machine recorded`.
 *
 * A dump is a collective, so NCCL hangs unless every rank of a node asks for it. That is certain
 * only at the first init of a whole job that a recorded launcher has started on one node.
 */
#pragma once

#include "call.h"

/* For each call to NCCL, also once this process's recording has stopped. */
void topology_note_call(const Call *call);

/* NCCL's getenv(). */
Handler topology_getenv;
