/* Says what a driver call was for, from the functions that led to it. */
#pragma once

#include "model/recording.h"
#include "profile/profile.h"

typedef struct {
    Owner owner;
    const char *call;
    const char *const *callers; /* in NCCL or NVSHMEM, innermost first; "" where there is no name */
    bool moved_stack;           /* CUDA's stack limit changed in the call */
} Evidence;

/* CAUSE_UNATTRIBUTED unless something shows the cause. */
Cause cause_of(const Evidence *evidence);

/* A sentence on why the cause takes what it does, or NULL. */
const char *cause_meaning(Cause cause);

/* The first two callers above the allocator's wrappers: "initChannel < setupChannel". */
const char *responsible_function(const Evidence *evidence);
