/* The table of communicators, as their hooks use it. Most functions take the lock. */
#pragma once

#include "sensors/nccl.h"
#include "threads.h"

/* How a communicator is being made. */
typedef struct {
    const char *how;
    uint64_t key;
    bool is_grown;          /* its old ranks and its new ones then have different keys */
    uint64_t newcomers_key; /* on the one old rank that knows it, and else 0 */
    int gpu, parent;
    int rank, ranks; /* `ranks` is 0 if only NCCL knows them */
    const NcclConfig *config;
    void **handle;
    bool is_grouped; /* NCCL makes it when the group ends */
} Origin;

/* Returns its number, or NO_COMM when the table is full. */
int comm_add(const Call *call, const Origin *origin);

/* Once the call that makes it has returned `result`. */
void comm_take_handle(const Call *call, int number, const Origin *origin, Word result);

/*
 * The key, GPU and parent of a split, a shrink or a grow. `absent` stands for the ranks that do not
 * make the call, and `mark` tells its children apart.
 */
Origin comm_next_child(int parent, uint64_t absent, uint64_t mark);

/* Its number, or NO_COMM. `is_ready` says that NCCL may be asked about it. */
int comm_find(const Call *call, void *handle, bool is_ready);

void comm_write_event(const char *what, int number);

/* NCCL may give the handle to another. */
void comm_forget(const void *handle);

/* As comm_find() of one that is ready, with a note if its making was not seen. */
int comm_number(const Call *call, void *handle);

/* The Python stack that made it. It takes no lock. */
int comm_stack(int number);

/* Locked. Of the communicators that were made along with this one, the one on that GPU. */
int comm_on_gpu(int comm, int gpu);

/* Ends the batch of communicators that this thread is making together. Returns its first. */
int comms_end_batch(void);

/* For a batch that a group has just made. The job may move their handles before it uses them. */
void comms_take_handles(const Call *call, int first);
