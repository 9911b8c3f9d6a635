/* The doctor's eyes on one node. Like a supervisor, it leaves CUDA and the libraries to workers. */
#pragma once

#include "doctor/diagnosis.h"

/*
 * The diagnoses of its GPUs, libraries, HCAs and settings. `nccl` is an item of --nccl, or NULL for
 * the system's and the cache's. `timeout_s` is for each worker.
 */
GPtrArray *probe_node(const char *nccl, int timeout_s);
