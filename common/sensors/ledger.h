/* What traced calls have added up to, and where each live allocation was made. Not thread-safe. */
#pragma once

#include "base/quantity.h"

#include <stdbool.h>

#define MAX_FRAMES 16

/* The `call` that stands for all of a step's mappings of /dev/shm. */
#define SHM_CALL "mmap"

/* The one whose count is of calls that overlapped, so that their readings were thrown away. */
#define OVERLAP_CALL "overlap"

/* The one that follows the last step, with what of the kernel code is printf and assert support. */
#define PRINTF_CALL "printf"

/* A return address, as an offset into one of the libraries under test. */
typedef struct {
    uint32_t offset;
    bool in_nvshmem;
} Frame;

/* Like calls to the driver from one place, and what they were seen to take or give back. */
typedef struct {
    char call[48];
    int64_t each_bytes; /* what each asked for, or 0 */
    bool on_host;
    bool loads_code; /* the driver said that it had loaded a module */
    int depth;
    Frame frames[MAX_FRAMES]; /* innermost first */

    bool frees; /* if so, the fields above are those of the allocation */
    int64_t count, gpu_bytes, pinned_bytes;
} TracedCalls;

/* One place that calls the driver. */
typedef struct Origin {
    TracedCalls made, freed;
    struct Origin *next;
} Origin;

typedef struct {
    Origin *origins;
    void *by_key; /* a tsearch() tree */
} Ledger;

/* The origin that `place` describes, which is added if it is new. NULL when the heap is full. */
Origin *ledger_origin(Ledger *ledger, const TracedCalls *place);

/* A key is an allocation's address or handle. A new allocation may reuse one. */
void ledger_remember(Ledger *ledger, uint64_t key, Origin *origin);
Origin *ledger_recall(const Ledger *ledger, uint64_t key);

/* Only a handle's first mapping stands for the allocation. A window's is a second. */
void ledger_map(Ledger *ledger, uint64_t address, uint64_t handle);

/* Moves out one sum that is not empty. False when there is none. */
bool ledger_take(Ledger *ledger, TracedCalls *calls);
