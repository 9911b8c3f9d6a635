#include "sensors/ledger.h"

#include "base/sort.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t key;
    Origin *origin;
    bool is_mapped;
} Entry;

static bool is_same_place(const TracedCalls *a, const TracedCalls *b)
{
    bool same = a->each_bytes == b->each_bytes && a->depth == b->depth &&
                a->on_host == b->on_host && a->loads_code == b->loads_code &&
                strcmp(a->call, b->call) == 0;
    for (int i = 0; same && i < a->depth; i++)
        same = a->frames[i].offset == b->frames[i].offset &&
               a->frames[i].in_nvshmem == b->frames[i].in_nvshmem;
    return same;
}

Origin *ledger_origin(Ledger *ledger, const TracedCalls *place)
{
    Origin **link = &ledger->origins;
    while (*link && !is_same_place(&(*link)->made, place))
        link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof **link))) {
        **link = (Origin){*place, *place, NULL};
        (*link)->freed.frees = true;
    }
    return *link;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = ((const Entry *)left)->key;
    uint64_t b = ((const Entry *)right)->key;
    return ORDER_OF(a, b);
}

void ledger_remember(Ledger *ledger, uint64_t key, Origin *origin)
{
    Entry *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    entry->key = key;
    Entry **stored = tsearch(entry, &ledger->by_key, compare_keys);
    if (stored)
        **stored = (Entry){key, origin, false};
    if (!stored || *stored != entry)
        free(entry);
}

Origin *ledger_recall(const Ledger *ledger, uint64_t key)
{
    Entry *const *stored = tfind(&(Entry){.key = key}, &ledger->by_key, compare_keys);
    return stored ? (*stored)->origin : NULL;
}

void ledger_map(Ledger *ledger, uint64_t address, uint64_t handle)
{
    Entry *const *stored = tfind(&(Entry){.key = handle}, &ledger->by_key, compare_keys);
    Origin *origin = stored && !(*stored)->is_mapped ? (*stored)->origin : NULL;
    if (stored)
        (*stored)->is_mapped = true;
    ledger_remember(ledger, address, origin);
}

static bool take(TracedCalls *sum, TracedCalls *calls)
{
    *calls = *sum;
    sum->count = sum->gpu_bytes = sum->pinned_bytes = 0;
    return calls->count || calls->gpu_bytes || calls->pinned_bytes;
}

bool ledger_take(Ledger *ledger, TracedCalls *calls)
{
    for (Origin *origin = ledger->origins; origin; origin = origin->next) {
        if (take(&origin->made, calls) || take(&origin->freed, calls))
            return true;
    }
    return false;
}
