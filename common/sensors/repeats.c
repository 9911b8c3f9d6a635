#include "sensors/repeats.h"

#include "base/sort.h"

#include <search.h>

/* The tree's pointers are the keys themselves. */
static void *as_pointer(uint64_t key)
{
    return (void *)(uintptr_t)key; // NOLINT(performance-no-int-to-ptr): it is never followed
}

static int compare_keys(const void *left, const void *right)
{
    return ORDER_OF((uintptr_t)left, (uintptr_t)right);
}

static void keep_key(void *key)
{
    (void)key;
}

static void forget_kernels(Repeats *repeats)
{
    tdestroy(repeats->kernel_uses, keep_key);
    repeats->kernel_uses = NULL;
}

static bool streak_holds(const Streak *streak, uint64_t key)
{
    return streak->key == key && streak->length >= REPEATS_NEEDED;
}

/* Memory goes at its unmapping or at its last release, so a call may leave some owing. */
static void streak_add(Streak *streak, uint64_t key, int64_t due_bytes, int64_t gpu_bytes)
{
    if (streak->key != key)
        *streak = (Streak){.key = key};
    streak->owed_bytes += due_bytes - gpu_bytes;
    if (gpu_bytes)
        streak->length = streak->owed_bytes ? 0 : streak->length + 1;
}

bool repeats_foresee(const Repeats *repeats, Repeat call, int64_t *gpu_bytes)
{
    *gpu_bytes = call.kind == REPEAT_UNDOING ? -call.bytes : call.bytes;
    switch (call.kind) {
    case REPEAT_KERNEL_USE:
        return tfind(as_pointer(call.key), &repeats->kernel_uses, compare_keys) != NULL;
    case REPEAT_NEW_STREAM:
        return repeats->spare_streams > 0;
    case REPEAT_STREAM_END:
        return true;
    case REPEAT_CREATION:
        return streak_holds(&repeats->creations, call.key);
    case REPEAT_UNDOING:
        return streak_holds(&repeats->undoings, call.key);
    case REPEAT_NEW_LIMIT:
    case REPEAT_NONE:
        break;
    }
    return false;
}

void repeats_learn(Repeats *repeats, Repeat call, int64_t gpu_bytes)
{
    switch (call.kind) {
    case REPEAT_KERNEL_USE:
        tsearch(as_pointer(call.key), &repeats->kernel_uses, compare_keys);
        break;
    case REPEAT_NEW_LIMIT:
        forget_kernels(repeats);
        break;
    case REPEAT_NEW_STREAM:
        repeats->spare_streams -= repeats->spare_streams > 0;
        break;
    case REPEAT_STREAM_END:
        repeats->spare_streams++;
        break;
    case REPEAT_CREATION:
        streak_add(&repeats->creations, call.key, call.bytes, gpu_bytes);
        break;
    case REPEAT_UNDOING:
        streak_add(&repeats->undoings, call.key, -call.bytes, gpu_bytes);
        break;
    case REPEAT_NONE:
        break;
    }
}

void repeats_doubt_frees(Repeats *repeats)
{
    repeats->undoings = (Streak){0};
}

/* Frees start afresh too, as another step may free by other code, which may forget a release. */
void repeats_end_step(Repeats *repeats)
{
    forget_kernels(repeats);
    *repeats = (Repeats){.creations = repeats->creations};
}
