/* What traced calls have added up to, and where each live allocation was made. Not thread-safe. */
#pragma once

#include "measure/worker/protocol.h"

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

/* Moves out one sum that is not empty. False when there is none. */
bool ledger_take(Ledger *ledger, TracedCalls *calls);
