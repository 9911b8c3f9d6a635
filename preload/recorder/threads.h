/* NCCL's threads make most of its allocations, so each inherits what its starter was doing. */
#pragma once

#include "call.h"

#define NO_COMM 0

/* The call to NCCL that this thread works for. */
typedef struct {
    int comm;
    int stack; /* of Python's: the one that holds what the call allocates */
    bool is_running;
    bool allocates_for_job; /* ncclMemAlloc() */
    bool ends_comm;
} NcclTask;

extern _Thread_local NcclTask nccl_task;

Handler thread_create;
