/* Where a call comes from: its stack, and the first library there that is no go-between. */
#pragma once

#include "call.h"
#include "model/recording.h"

typedef struct {
    int library;
    uint32_t offset;
} Frame;

typedef struct {
    const char *call;
    int64_t each_bytes;  /* what the call asked for, where that is kept */
    int64_t stack_bytes; /* CUDA's new limit, if the call changed that */
    int stack;           /* of Python's, by its number */
    int depth;
    Frame frames[RECORDING_MAX_FRAMES];
    Owner owner;
    const char *allocator; /* the name of one that is among the frames, or NULL */
    const char *name;      /* the owner's. It is valid until the call returns. */
} Site;

/* Of the call that this thread is making. It takes the lock. */
Site site_of(const Call *call);

/* Of all but its Python stack. */
uint64_t site_hash(const Site *site);

/* Locked. Its number in the file. */
int site_number(const Site *site);
